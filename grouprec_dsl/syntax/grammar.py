"""The Lark parser for grc.lark, and what can be asked of it."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Literal, TypeAlias

from lark import Lark, Token, UnexpectedInput, UnexpectedToken
from lark.parsers.lalr_analysis import Shift
from lark.parsers.lalr_interactive_parser import InteractiveParser

Start: TypeAlias = Literal["statement", "attribute", "expression"]


@cache
def lark_parser() -> Lark:
    """Built on first use. It keeps no state between parses, so threads share it."""
    grammar = files("grouprec_dsl_grammar").joinpath("grc.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", start=["statement", "attribute", "expression"], propagate_positions=True)


@cache
def spellings() -> dict[str, list[str]]:
    """The words for each keyword terminal, the usual one first."""
    matches = {each.name: re.fullmatch(r"\(?([a-z|]+)\)?\\b", each.pattern.value) for each in lark_parser().terminals}
    return {terminal: match[1].split("|") for terminal, match in matches.items() if match}


def keywords_among(terminals: Iterable[str]) -> list[str]:
    return sorted(spellings()[terminal][0] for terminal in terminals if terminal in spellings())


def failure_position(failure: UnexpectedInput, text: str) -> int:
    at_end = isinstance(failure, UnexpectedToken) and failure.token.type == "$END"
    return len(text) if at_end else failure.pos_in_stream or 0


def first_misfit(text: str, start: Start) -> int | None:
    """Where a statement stops fitting the grammar, if it does."""
    try:
        lark_parser().parse(text, start)
    except UnexpectedInput as failure:
        return failure_position(failure, text)
    return None


def terminals_after(prefix: str, start: Start) -> frozenset[str]:
    """What may follow the beginning of a statement, `$END` included. Nothing may follow one that is already wrong."""
    parser = lark_parser().parse_interactive(prefix, start)
    try:
        parser.exhaust_lexer()
    except UnexpectedInput:
        return frozenset()
    accepted = parser.accepts()  # type: ignore[no-untyped-call]
    return frozenset(accepted - {each for each in accepted & _column_words() if _only_a_column(parser, each, accepted)})


@cache
def _column_words() -> frozenset[str]:
    rules = (rule for rule in lark_parser().rules if rule.origin.name == "column")
    return frozenset(rule.expansion[0].name for rule in rules).intersection(spellings())


def _only_a_column(parser: InteractiveParser, terminal: str, accepted: set[str]) -> bool:
    """Whether this keyword fits here only as a column's name, as `users` does in `age > users`."""
    if "NAME" not in accepted:
        return False
    ahead = parser.copy(deepcopy_values=False)  # type: ignore[no-untyped-call]
    ahead.feed_token(Token(terminal, ""))
    return all(action is not Shift for action, _ in ahead.choices().values())
