"""The words, literals and signs of a text, good or bad, before any grammar is applied.

`TEXT_PATTERN` and `NAME_PATTERN` have no look-around and no groups, so Rust's regex engine takes them too.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grouprec_dsl.diagnostics import Source, Span

TEXT_PATTERN = (
    r'"(?:[^"\r\n]|"")*"'
    r"|'(?:[^'\r\n]|'')*'"
    r"|[“”„](?:[^“”\r\n]|[“”]{2})*[“”]"
    r"|[‘’‚](?:[^‘’\r\n]|[‘’]{2})*[‘’]"
)
NAME_PATTERN = r"`(?:[^`\r\n]|``)+`"
WORD_PATTERN = r"[^\W\d][\w\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0eff\u1000-\u109f\u200c\u200d\u3099\u309a]*"
NUMBER_PATTERN = r"[0-9]+(?:\.[0-9]+)?|\.[0-9]+"
COMMENT_PATTERN = r"#[^\r\n]*"
RESERVED_PATTERN = r"(?i:choose|include|prefer|m(?:ax|in)imi[sz]e|distinct|not|if|true|false)\b"

CLOSING_QUOTES = {'"': '"', "'": "'", "`": "`"} | dict.fromkeys("“”„", "”“") | dict.fromkeys("‘’‚", "’‘")
"""For each opening quote, the marks that close it, the usual one first."""
_DOUBLED = {opening: re.compile(f"[{closing}](.)") for opening, closing in CLOSING_QUOTES.items()}
_USUAL_SIGNS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "−": "-", "–": "-"}

_TOKEN = re.compile(
    "|".join(
        f"(?P<{kind}>{pattern})"
        for kind, pattern in {
            "newline": r"\r\n?|\n",
            "comment": COMMENT_PATTERN,
            "word": WORD_PATTERN,
            "date": r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?![0-9])",
            "number": NUMBER_PATTERN,
            "text": TEXT_PATTERN,
            "name": NAME_PATTERN,
            "unclosed": rf"[{''.join(CLOSING_QUOTES)}][^\r\n]*",
            "sign": r"[<>=!]=|<>|[^\s\ufeff\u200b]",
        }.items()
    )
)


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


def scan(text: str) -> Iterator[Token]:
    """Everything but spaces. A quote that is never closed takes the rest of its line, as an `unclosed` token."""
    return (Token(match.lastgroup or "", match[0], *match.span()) for match in _TOKEN.finditer(text))


def span_of(source: Source, tokens: Sequence[Token]) -> Span:
    return Span(source, tokens[0].start, tokens[-1].end)


def usual_sign(text: str) -> str:
    """`!=` for `<>`, and the like. Any other text stays as it is."""
    return _USUAL_SIGNS.get(text, text)


def unquote(literal: str) -> str:
    """What a quoted text or a backquoted name stands for."""
    doubled, inside = _DOUBLED[literal[0]], literal[1:-1]
    return doubled.sub(r"\1", inside) if doubled.search(inside) else inside  # `sub` is slow even with nothing to do
