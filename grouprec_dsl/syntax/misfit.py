"""Where a statement stops fitting the grammar, and what would have fitted there."""

from dataclasses import dataclass
from functools import cached_property

from grouprec_dsl.diagnostics import Span
from grouprec_dsl.syntax.grammar import Start, terminals_after
from grouprec_dsl.syntax.tokens import Token


@dataclass(frozen=True)
class Misfit:
    """A statement, and the position in its source at which it stops fitting the grammar."""

    statement: Span
    tokens: list[Token]
    position: int
    start: Start

    @cached_property
    def before(self) -> list[Token]:
        return [token for token in self.tokens if token.end <= self.position]

    @cached_property
    def rest(self) -> list[Token]:
        """From the token that does not fit. Empty if the statement ends too soon."""
        return self.tokens[len(self.before) :]

    @cached_property
    def expected(self) -> frozenset[str]:
        return self.expected_at(self.position)

    def expected_at(self, position: int) -> frozenset[str]:
        return terminals_after(self.statement.source.text[self.statement.start : position], self.start)
