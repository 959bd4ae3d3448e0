"""What kinds of thing fit at the cursor. Which names there are of each kind is for the caller to say."""

from dataclasses import dataclass

from grouprec_dsl.syntax.grammar import Start, keywords_among, spellings, terminals_after
from grouprec_dsl.syntax.nodes import Column, ItemAttribute, MyColumn
from grouprec_dsl.syntax.outline import Piece, outline, unclosed_brackets
from grouprec_dsl.syntax.tokens import CLOSING_QUOTES, Token, scan, unquote, usual_sign

_BEFORE_A_VALUE = {"=", "!=", "<", "<=", ">", ">=", "contains", "substring"}


@dataclass(frozen=True)
class Expected:
    partial: str = ""
    """What a completion replaces: the word being typed, or an open quote and all that follows it."""
    keywords: frozenset[str] = frozenset()
    """All that fit, whether or not they begin with `partial`."""
    user_column: bool = False
    item_attribute: bool = False
    user_key: bool = False
    item_key: bool = False
    values_of: Column | MyColumn | ItemAttribute | None = None


def keywords() -> frozenset[str]:
    """Every word of the language, in every spelling."""
    return frozenset(word for words in spellings().values() for word in words)


def expected_at(text_before_cursor: str) -> Expected:
    tokens = list(scan(text_before_cursor))
    partial = ""
    if tokens and tokens[-1].end == len(text_before_cursor):
        if tokens[-1].kind in ("comment", "date", "number", "text", "name"):
            return Expected()
        if tokens[-1].kind in ("word", "unclosed"):
            partial = tokens.pop().text
    cursor = len(text_before_cursor) - len(partial)
    before, block = _statement_so_far(tokens, cursor)
    start: Start = "attribute" if block and block.opens_item else "statement"
    prefix = text_before_cursor[before[0].start : cursor] if before else ""
    fits = terminals_after(prefix, start)
    if block and start == "statement" and not before:
        fits = terminals_after("prefer", start) | {"_PREFER"}

    words = [token.text.lower() for token in before]
    in_name = partial.startswith("`")
    in_text = partial[:1] in CLOSING_QUOTES and not in_name
    takes_name = "NAME" in fits and not in_text and words != ["let"]
    of_item = words[-2:] == ["item", "."] or start == "attribute" or words[:2] == ["items", "from"]
    takes_key = "TEXT" in fits and "NAME" not in fits and not in_name
    first_word = next((word for word in words if word != "prefer"), "")
    names = [] if in_text or in_name else keywords_among(fits)
    if "has" in names and words[-1] in spellings()["OTHERS"]:
        names[names.index("has")] = "have"
    if "users" in names and words in ([], ["every"]):
        names.append("user")
    return Expected(
        partial,
        frozenset(names),
        user_column=takes_name and not of_item,
        item_attribute=takes_name and of_item,
        user_key=takes_key and (first_word in ("include", "exclude") or words == ["user"]),
        item_key=takes_key and first_word == "choose",
        values_of=_compared_column(before) if "TEXT" in fits and start == "statement" and not in_name else None,
    )


def _statement_so_far(tokens: list[Token], cursor: int) -> tuple[list[Token], Piece | None]:
    """The tokens of the statement that the cursor is in, and the block around it."""
    piece = outline([*tokens, Token("word", "cursor", cursor, cursor)], unfinished=True)[-1]
    block = None
    while piece.body:
        block, piece = piece, piece.body[-1]
    return piece.tokens[:-1], block


def _compared_column(before: list[Token]) -> Column | MyColumn | ItemAttribute | None:
    """The column in `column = ` or in `column in ["a", `."""
    brackets = unclosed_brackets(before)[1]
    if brackets and brackets[-1].text == "[" and before[-1].text in "[,":
        before = before[: before.index(brackets[-1])]
        words = [token.text.lower() for token in before[-2:]]
        operator_length = 2 if words == ["not", "in"] else 1 if words[-1:] == ["in"] else 0
    else:
        operator_length = 1 if before and usual_sign(before[-1].text.lower()) in _BEFORE_A_VALUE else 0
    operand = before[:-operator_length]
    if (
        not operand
        or operand[-1].kind not in ("word", "name")
        or [each.text.lower() for each in operand[:-1]] == ["let"]
    ):
        return None
    name = unquote(operand[-1].text) if operand[-1].kind == "name" else operand[-1].text
    owner = "".join(token.text.lower() for token in operand[-3:-1])
    return MyColumn(name) if owner == "my." else ItemAttribute(name) if owner == "item." else Column(name)
