"""Syntax highlighting for Pygments, which also colours the REPL."""

from collections.abc import Iterator

from pygments.lexer import Lexer
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Whitespace, _TokenType

from grouprec_dsl.syntax.completion import keywords
from grouprec_dsl.syntax.tokens import Token, scan

_BY_KIND = {
    "comment": Comment.Single,
    "newline": Whitespace,
    "date": Number,
    "number": Number,
    "text": String,
    "unclosed": String,
    "name": Name.Variable,
}


class GrcLexer(Lexer):
    """Reads with the parser's own scanner and keywords, so it cannot drift from the language."""

    name = "grouprec"
    aliases = ["grc", "grouprec"]  # noqa: RUF012
    filenames = ["*.grc"]  # noqa: RUF012

    def get_tokens_unprocessed(self, text: str) -> Iterator[tuple[int, _TokenType, str]]:
        words = keywords()
        end = 0
        for token in scan(text):
            if token.start > end:
                yield end, Whitespace, text[end : token.start]
            yield token.start, _style(token, text, words), token.text
            end = token.end
        if end < len(text):
            yield end, Whitespace, text[end:]


def _style(token: Token, text: str, words: frozenset[str]) -> _TokenType:
    if token.kind == "sign":
        return Punctuation if token.text in "()[]{},;." else Operator
    if token.kind != "word":
        return _BY_KIND[token.kind]
    word = token.text.lower()
    if word not in words or text.endswith(".", 0, token.start):
        return Name
    if word in ("true", "false"):
        return Keyword.Constant
    return Name.Builtin if text.startswith(("(", "."), token.end) else Keyword
