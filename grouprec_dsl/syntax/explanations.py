"""Says, in the author's words, why a statement does not fit the grammar."""

import re

from grouprec_dsl.diagnostics import GrcError, Span, error
from grouprec_dsl.syntax.corrections import Edit, write
from grouprec_dsl.syntax.grammar import first_misfit, keywords_among
from grouprec_dsl.syntax.misfit import Misfit
from grouprec_dsl.syntax.outline import BRACKETS, unclosed_brackets
from grouprec_dsl.syntax.repairs import best_repair
from grouprec_dsl.syntax.tokens import CLOSING_QUOTES, Token, span_of

_FUNCTIONS = ("avg", "sum", "min", "max", "count", "abs", "split")
_COMPARATORS = {"at least": ">=", "at most": "<=", "exactly": "=", "more than": ">", "fewer than": "<"}
_PLAIN_QUOTA = re.compile(
    rf"include ({'|'.join(_COMPARATORS)}) (\d+) users? with (?!.*\b(?:per|avg|average|sum|min|max|count)\b)(.+)"
)
_THINGS = {
    "NUMBER": "a number",
    "TEXT": "text in quotes",
    "NAME": "a column",
    "EQUALS": "`=`",
    "_PERCENT": "`%`",
    "_COMMA": "`,`",
    "_CLOSE": "`)`",
    "_CLOSE_LIST": "`]`",
    "_OPEN_BRACE": "`{`",
    "$END": "the end of the statement",
}
# The start of a statement, with `at` where it stops fitting; what is wrong; and the hint.
_NEAR_STATEMENTS = [
    (r"exclude (?P<at>(?!users?\b|others?\b)[^\W\d]\w*)$", "`exclude` takes keys in quotes, or a condition",
     r'write `exclude "\g<at>"` or `exclude users with \g<at>`'),
    (r"(include [^\"]*\d%?(?: of)?) (?P<at>[^\W\d]\w*)$", "a quota counts `users`, and `with` says which",
     r"write `\1 users with …`, and a condition on a column"),
    (r"choose .*? (?P<at>where|with|who)\b", "`choose` states only the size",
     "put the condition on a line of its own: `everyone has …`"),
    (r"m(?:ax|in)imi[sz]e [^,]*(?P<at>,)(?!\d)", "there is only one objective",
     "weigh the parts in one sum, as in `sum(a) + 0.1 * sum(b)`, or make one a `prefer`"),
    (r"item (?P<at>\{)", "an item needs a key", 'write `item "trip" {`'),
    (r"users? \S.*?(?P<at>:)", "a user's constraints go in braces", 'as in `user "Ann" { avg(age) > 30 }`'),
]  # fmt: skip
_PHRASES = {"at": "at least`, `at most", "fewer": "fewer than", "more": "more than"}
_OPERATORS = {"EQUALS", "CONTAINS", "BETWEEN", "_IN", "_IS", "_NOT", "_AND", "_OR"}


def explain(misfit: Misfit) -> GrcError:
    for cause in (
        _unclosed_quote,
        _broken_line,
        _joined_statements,
        _unmatched_bracket,
        _comma_in_item,
        _near_statement,
        _repaired,
        _no_such_form,
    ):
        if refusal := cause(misfit):
            return refusal
    if not misfit.rest:
        last = misfit.tokens[-1]
        return _at(misfit, last, f"expected {_wanted(misfit)} after {_shown(last)}")
    return _at(misfit, misfit.rest[0], f"expected {_wanted(misfit)}, but found {_shown(misfit.rest[0])}")


def _unclosed_quote(misfit: Misfit) -> GrcError | None:
    for previous, token in zip([None, *misfit.tokens], misfit.tokens, strict=False):
        if token.kind != "unclosed":
            continue
        mark = CLOSING_QUOTES[token.text[0]][0]
        if previous and previous.kind in ("word", "number") and previous.end == token.start:
            hint = "inside quotes, a quote mark is doubled: 'O''Brien'; or use the other kind: \"O'Brien\""
        elif mark == "`":
            hint = "end the column's name with another backquote"
        else:
            end = token.start + 1 + len(token.text[1:].rstrip(" \t)]{}" + "".join(CLOSING_QUOTES)))
            closed = misfit.statement.source.text[end : token.end].lstrip("".join(CLOSING_QUOTES))
            hint = write(misfit.statement, Edit(end, token.end, mark + closed))
        return _at(misfit, token, f"this {token.text[0]} is not closed on its line", hint)
    return None


def _broken_line(misfit: Misfit) -> GrcError | None:
    first = misfit.tokens[0]
    if len(misfit.before) != 1 or not misfit.rest or misfit.start == "expression":
        return None
    if first.text.lower() == "for" and misfit.rest[0].text.lower() in ("each", "every", "all"):
        hint = "constraints for each user go in `every user { … }`; a quota for each value ends in `per column`"
    elif first.text.lower() in ("and", "or"):
        hint = f"put `{first.text}` at the end of the line before, which then carries on"
    elif first.text.lower() in ("with", "per", "for", "priority", "worth", "then", "else", "where"):
        hint = "join it to the line before; a statement carries on only inside brackets, or after `and`, `or` or `,`"
    else:
        return None
    return _at(misfit, first, f"a statement cannot start with `{first.text}`", hint)


def _joined_statements(misfit: Misfit) -> GrcError | None:
    """`include … or include …`, and the like."""
    words = [token.text.lower() for token in misfit.tokens] + [""]
    reached = len(misfit.before)
    for index in range(max(reached - 1, 1), min(reached + 2, len(misfit.tokens))):
        word, following, joint = words[index], words[index + 1], words[index - 1]
        is_statement = word in ("include", "exclude", "prefer") and following[:1] not in "=<>!)"
        if joint not in ("and", "or", "not", "then", "else", "("):
            continue
        if not is_statement and not (word in ("everyone", "others") and following in ("has", "have")):
            continue
        hint = "inside a condition, count instead: `count(* where a) >= 2 or count(* where b) >= 2`"
        if joint == "and":
            hint = write(misfit.statement, Edit(misfit.tokens[max(index - 2, 0)].end, misfit.tokens[index].start, "; "))
        elif joint == "or" and (counts := _as_counts(misfit.statement)):
            hint = f"write `{counts}`"
        return _at(misfit, misfit.tokens[index], f"`{word}` is a whole statement, and cannot follow `{joint}`", hint)
    return None


def _as_counts(statement: Span) -> str | None:
    quotas = [_PLAIN_QUOTA.fullmatch(part) for part in re.split(r"\sor\s+(?=include\b)", statement.text)]
    counts = [f"count(* where {quota[3]}) {_COMPARATORS[quota[1]]} {quota[2]}" for quota in quotas if quota]
    either = " or ".join(counts)
    return either if len(counts) == len(quotas) and first_misfit(either, "statement") is None else None


def _unmatched_bracket(misfit: Misfit) -> GrcError | None:
    cut_off, still_open = unclosed_brackets(misfit.before)
    opener = next(reversed(cut_off + still_open), None)
    found = misfit.rest[0] if misfit.rest else None
    if found and (found.text == "}" or (found.text in ")]" and not opener)):
        return _at(misfit, found, f"this `{found.text}` closes nothing", "remove it")
    if not opener or not misfit.expected & {"_CLOSE", "_CLOSE_LIST"} or (found and found.text not in ")]{"):
        return None
    closer = BRACKETS[opener.text]
    edit = Edit(misfit.before[-1].end, found.end if found and found.text != "{" else misfit.before[-1].end, closer)
    # `avg(age > 30` lacks its bracket before the comparison, not at the end.
    inside = [token for token in misfit.before if token.start >= opener.start]
    is_call = opener.text == "(" and misfit.statement.source.text[opener.start - 1 : opener.start].isalpha()
    if is_call and not found and len(inside) > 2 and inside[2].text[0] in "<>=!≤≥≠":
        edit = Edit(inside[1].end, inside[1].end, closer)
    return _at(misfit, opener, f"this `{opener.text}` is never closed", write(misfit.statement, edit))


def _comma_in_item(misfit: Misfit) -> GrcError | None:
    if misfit.start != "attribute" or not re.match(r",(?![0-9])", misfit.statement.source.text[misfit.position :]):
        return None
    hint = "put each attribute on its own line or after `;`, and several values in a list: `[1, 2]`"
    return _at(misfit, misfit.rest[0], "a comma cannot follow an attribute", hint)


def _near_statement(misfit: Misfit) -> GrcError | None:
    """Where no one edit is sure to be what was meant, the hint shows the form."""
    for pattern, message, hint in _NEAR_STATEMENTS:
        match = re.match(pattern, misfit.statement.text, re.IGNORECASE)
        if match and misfit.rest and misfit.statement.start + match.start("at") == misfit.position:
            return _at(misfit, misfit.rest[0], message, match.expand(hint))
    return None


def _repaired(misfit: Misfit) -> GrcError | None:
    repair = best_repair(misfit)
    if repair is None:
        return None
    span = Span(misfit.statement.source, repair.edit.start, repair.edit.end)
    return error(span, repair.message, write(misfit.statement, repair.edit))


def _no_such_form(misfit: Misfit) -> GrcError | None:
    found = misfit.rest[0] if misfit.rest else misfit.tokens[-1]
    last = misfit.before[-1] if misfit.before else found
    if found.text == "(" and last.kind == "word" and "COMPARATOR" in misfit.expected:
        functions = f"the functions are {', '.join(_FUNCTIONS)}"
        hint = functions if last.end == found.start else "a header with brackets in it goes in backquotes"
        return _at(misfit, last, f"there is no function {_shown(last)}", hint)
    if found.text == "." and last.kind == "word" and "COMPARATOR" in misfit.expected:
        hint = "a member's column is named alone: `age`; a header with a dot in it goes in backquotes"
        return _at(misfit, last, f"only `my` and `item` come before a dot, not {_shown(last)}", hint)
    if found.text == "%" and last.kind == "number":
        hint = "it goes after `include`: `include at least 40% of users with …`; elsewhere write a plain number"
        return _at(misfit, found, "`%` is only for a share of the group", hint)
    if found.text == "-" and "NUMBER" in misfit.expected:
        return _at(misfit, found, f"the number after {_shown(last)} cannot be negative")
    if found.text.lower() in ("priority", "worth") and "$END" in misfit.expected:
        if misfit.tokens[0].text.lower() == "prefer":
            return _at(misfit, found, "a preference has one `priority` or one `worth`", "keep one")
        hint = write(misfit.statement, Edit(misfit.statement.start, misfit.statement.start, "prefer "))
        return _at(misfit, found, f"only a preference has a {_shown(found)}", hint)
    if misfit.start == "attribute" and len(misfit.before) < 2:
        hint = "constraints go outside the block, as in `item.cost <= 1000`"
        return _at(misfit, misfit.tokens[0], "an item's block holds only attributes, such as `cost = 900`", hint)
    if found.text == "/" and misfit.statement.source.text.startswith(("//", "/*"), min(last.start, found.start)):
        return _at(misfit, found, "a comment starts with `#`")
    return None


def _wanted(misfit: Misfit) -> str:
    expected = misfit.expected
    if "TRUE" in expected:
        return "a statement" if "_CHOOSE" in expected else "a constraint" if "_INCLUDE" in expected else "a value"
    options = []
    if "PLUS" in expected:
        options, expected = ["an operator"], expected - _OPERATORS
    options += [f"`{_PHRASES.get(word, word)}`" for word in keywords_among(expected)]
    options += [words for terminal, words in _THINGS.items() if terminal in expected]
    return " or ".join(filter(None, [", ".join(options[:-1]), *options[-1:]])) or "a space"


def _shown(token: Token) -> str:
    if token.text.isprintable():
        return f"`{token.text[:40]}{'…' if token.text[40:] else ''}`"
    return f"the character U+{ord(token.text):04X}" if len(token.text) == 1 else f"a {token.kind}"


def _at(misfit: Misfit, token: Token, message: str, hint: str | None = None) -> GrcError:
    return error(span_of(misfit.statement.source, [token]), message, hint)
