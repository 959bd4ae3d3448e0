"""Says why a statement does not fit the grammar."""

from grouprec_dsl.diagnostics import GrcError, Span, error
from grouprec_dsl.syntax.grammar import Start
from grouprec_dsl.syntax.tokens import Token


def explain(statement: Span, tokens: list[Token], position: int, start: Start) -> GrcError:
    found = next((token for token in tokens if token.end > position), None)
    if found is None:
        return error(statement, "this statement is not finished")
    return error(Span(statement.source, found.start, found.end), f"`{found.text}` does not fit here")
