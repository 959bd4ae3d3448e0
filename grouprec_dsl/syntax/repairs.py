"""Guesses what a statement that does not fit the grammar was meant to be, and tries each guess on the parser."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from difflib import get_close_matches
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from grouprec_dsl.diagnostics import Span
from grouprec_dsl.names import as_typed
from grouprec_dsl.syntax.corrections import Edit
from grouprec_dsl.syntax.grammar import Start, first_misfit, keywords_among, spellings, terminals_after
from grouprec_dsl.syntax.printer import name, quote
from grouprec_dsl.syntax.tokens import RESERVED_PATTERN, TEXT_PATTERN, Token

_LONGEST_REPAIRED = 2_000
"""Characters. Every guess parses the statement again."""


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


class Repair(NamedTuple):
    message: str
    edit: Edit


def best_repair(misfit: Misfit) -> Repair | None:
    """The first guess that mends the statement, else the first that mends this part of it."""
    if len(misfit.statement.text) > _LONGEST_REPAIRED:
        return None
    partial = None
    for guess in (_habits, _misspellings, _omissions, _keywords_as_columns, _unquoted_keys, _several_words):
        for repair in guess(misfit):
            text = repair.edit.applied_to(misfit.statement)
            position = first_misfit(text, misfit.start)
            if position is None:
                return repair
            unread = len(text) - position
            gets_further = len(misfit.rest) > 1 and unread <= misfit.statement.end - misfit.rest[1].start
            if gets_further and guess in (_habits, _misspellings):
                partial = partial or repair
    return partial


def _plain_number(match: re.Match[str]) -> str:
    digits = re.sub(r"[^0-9.,]", "", match[0])
    if re.search(r",([0-9]{1,2}|[0-9]{4,})$|^0,|\..*,", digits):
        return digits.replace(".", "").replace(",", ".")
    return re.sub(r"[.,]" if re.fullmatch(r"[1-9][0-9]{0,2}(\.[0-9]{3})+", digits) else ",", "", digits)


_DIGITS = r"[0-9]+(?:[.,_][0-9]+|[ \u00a0\u202f][0-9]{3}\b)*"
_VALUE = rf"(?:{TEXT_PATTERN}|[^\s(),\"'“”„‘’‚]+)"
_ONE_TO_TEN = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NUMERALS = {word: str(number) for number, word in enumerate(_ONE_TO_TEN, 1)} | {"half": "50%"}

# What people bring from other languages and from prose: the pattern, what to put in its place, and why.
_HABITS: list[tuple[str, str | Callable[[re.Match[str]], str], str]] = [
    (rf"\b(in\s*)\(({_VALUE}(?:,\s*{_VALUE})*)\)", r"\1[\2]", "a list goes in square brackets"),
    (
        r"\b(min|max)\(([\w.]+), *([\w.]+)\)",
        lambda m: f"(if {m[2]} {'<' if m[1].lower() == 'min' else '>'} {m[3]} then {m[2]} else {m[3]})",
        "`min` and `max` run over the group's members, and do not compare two values",
    ),
    (rf"[€$£¥₹] ?{_DIGITS}|{_DIGITS} ?[€$£¥₹]", _plain_number, "a number is written without a currency sign"),
    (rf"\b{_DIGITS}", _plain_number, "a number is written with digits and a decimal point only"),
    (r"\b[0-9]+(\.[0-9]+)?e[-+]?[0-9]{1,2}\b", lambda m: f"{Decimal(m[0]):f}", "a number is written out in full"),
    (r"[！-～]+", lambda m: as_typed(m[0]), "signs and digits are written in their narrow forms"),
    (r"=([<>])", r"\1=", "the `=` comes second in `<=` and `>=`"),
    (r"([<>!]) +=", r"\1=", "there is no space inside `<=`, `>=` or `!=`"),
    (r" *&&? *", " and ", "conditions are joined by `and`"),
    (r" *\|\|? *", " or ", "alternatives are joined by `or`"),
    (r"!(?!=) *", "not ", "a condition is negated by `not`"),
    (r"\b(is( not)?) (null|none|empty|blank|na)\b", r"\1 missing", "an absent value is called `missing`"),
    (r"\beveryone is +", "everyone has ", "this is written `everyone has`"),
    (r"\bothers are\b", "others have", "this is written `others have`"),
    (r"\bis not (?! *mis)", "!= ", "`is not` goes only with `missing`"),
    (r"\bis (?! *(not|mis))", "= ", "`is` goes only with `missing`"),
    (r"([\w.]+) not (contains|between)\b", r"not \1 \2", "`not` goes before the whole comparison"),
    (r"\bat[-_]?(least|most)\b", r"at \1", "`at least` and `at most` are two words"),
    (r"\binclude (?:all|only) \w+ with\b", "everyone has", "a condition on all members starts with `everyone has`"),
    (r"\b(every one|everybody|every user|all users) ha(s|ve)\b", "everyone has", "this is written `everyone has`"),
    (r"\bmean\(", "avg(", "the mean is called `avg`"),
    (r"\btotal\(", "sum(", "a total is called `sum`"),
    (r"^(max|min) (?=\w+\()", r"\1imize ", "an objective starts with `maximize` or `minimize`"),
    (r"\b(avg|average|sum|min|max) (?:of )?(?!of\b)(\w+)", r"\1(\2)", "an aggregate's column goes in parentheses"),
    (r"\b(my|item) (\w+)", r"\1.\2", "a dot joins `my` or `item` to the column"),
    (r"^(?:select|pick|find|take) (?=\d|at\b|between\b)", "choose ", "the size is stated with `choose`"),
    (r"\b(choose|include) (\d+)(?: to | ?[-–] ?)(\d+)", r"\1 between \2 and \3", "a range is written with `between`"),
    (r"(?<=include )(?:(?:>=|≥|min(?:imum)?) *(\d+)|(\d+)\+)", r"at least \1\2", "this is written `at least`"),
    (r"(?<=include )(?:<=|≤|max(?:imum)?|up to) *", "at most ", "this is written `at most`"),
    (rf"\b({'|'.join(_NUMERALS)})\b", lambda m: _NUMERALS[m[0].lower()], "a number is written in digits"),
    (r"^(prefer )?(?=(at|exactly|more|fewer|between) )(\w+ \w+)", r"\1include \3", "a quota starts with `include`"),
    (r"\b(?:for|from|in|of) (?:each|every)\b", "per", "a quota for each value is written with `per`"),
    (rf"^(include|exclude) \[?({TEXT_PATTERN}) and ", r"\1 \2, ", "keys are separated by commas"),
    (r"^(include|exclude) \[(.*)\]$", r"\1 \2", "keys are listed without brackets"),
    (r"\b(\w+) *([<>]=?) *([\w.-]+) (and|or) (?=[<>])", r"\g<0>\1 ", "each comparison names its column"),
    (rf"^(?:load|import|read|use) (?={TEXT_PATTERN})(.*)", r"users from \1", "a table is read with `users from`"),
    (rf"^(users) ({TEXT_PATTERN})$", r"\1 from \2", "`from` is missing here"),
    (r"\bwhere\b", "with", "`include` and `exclude` select users by `with`"),
    (r"\bwith\b", "where", "`where` selects users here; `with` is for `include` and `exclude`"),
    (r"\b(per [\w, ]+?) (with .*)", r"\2 \1", "`with` comes before `per`"),
    (r"\bcount\(\)", "count(*)", "`count` needs `*` or a column"),
    (r"\bcount\(where +", "count(* where ", "`count` needs `*` or a column"),
    (r"(?<=[-+*/<>=] )if\b.*", r"(\g<0>)", "an `if` inside a comparison or a sum needs parentheses"),
    (r" *: *", " = ", "a value is given with `=`"),
    (r", *", " and ", "conditions are joined by `and`"),
]  # fmt: skip


def _habits(misfit: Misfit) -> Iterator[Repair]:
    offset = misfit.statement.start
    for pattern, replacement, message in _HABITS:
        for match in re.finditer(pattern, misfit.statement.text, re.IGNORECASE):
            if match.start() <= misfit.position - offset <= match.end():
                text = match.expand(replacement) if isinstance(replacement, str) else replacement(match)
                yield Repair(message, Edit(offset + match.start(), offset + match.end(), text))


def _misspellings(misfit: Misfit) -> Iterator[Repair]:
    # A misspelt keyword may pass for a column, and then it is the next token that does not fit.
    for token in misfit.before[-1:] + misfit.rest[:1]:
        if token.kind == "word":
            words = [word for each in misfit.expected_at(token.start) for word in spellings().get(each, ())]
            if token.text.lower() not in words:
                for word in get_close_matches(token.text.lower(), words, cutoff=0.7):
                    yield Repair(f"`{token.text}` looks like a slip for `{word}`", Edit(token.start, token.end, word))


def _omissions(misfit: Misfit) -> Iterator[Repair]:
    if misfit.before:
        last = misfit.before[-1]
        for word in ("users", "with", "from", "has", "than", "missing", "for"):
            if word in keywords_among(misfit.expected):
                word = "have" if word == "has" and last.text.lower() == "others" else word
                yield Repair(f"`{word}` is missing here", Edit(last.start, last.end, f"{last.text} {word}"))


def _keywords_as_columns(misfit: Misfit) -> Iterator[Repair]:
    for token in misfit.before[-1:] + misfit.rest[:1]:
        if re.fullmatch(RESERVED_PATTERN, token.text):
            message = f"`{token.text}` is a keyword, so a column of that name needs backquotes"
            yield Repair(message, Edit(token.start, token.end, name(token.text)))


def _unquoted_keys(misfit: Misfit) -> Iterator[Repair]:
    if "TEXT" in misfit.expected and "NAME" not in misfit.expected:
        if len(keys := misfit.statement.source.text[misfit.position : misfit.statement.end].split(",")) > 1:
            listed = ", ".join(quote(key.strip()) for key in keys)
            if all(token.kind == "word" or token.text == "," for token in misfit.rest):
                yield Repair("keys go in quotes", Edit(misfit.position, misfit.statement.end, listed))
        for last in takewhile(lambda each: each.kind != "text" and each.text not in ",{", misfit.rest[:12]):
            key = misfit.statement.source.text[misfit.position : last.end]
            if last.text.lower() in spellings()["USERS"] and misfit.before[-1].text.lower() != "from":
                return
            yield Repair("keys and file names go in quotes", Edit(misfit.position, last.end, quote(key)))


def _several_words(misfit: Misfit) -> Iterator[Repair]:
    if not misfit.before:
        return
    first = misfit.before[-1]
    is_value = len(misfit.before) > 1 and misfit.before[-2].text.lower() in ("=", "==", "!=", "contains")
    for last in takewhile(lambda each: each.kind == "word", misfit.rest[:3]):
        words = misfit.statement.source.text[first.start : last.end]
        if first.kind == "number" and re.fullmatch(r"\w+_\w+", words):
            yield Repair("a name that starts with a digit needs backquotes", Edit(first.start, last.end, name(words)))
        elif first.kind == "word" and is_value:
            yield Repair("text goes in quotes", Edit(first.start, last.end, quote(words)))
        elif first.kind == "word" and last is not misfit.tokens[-1]:
            yield Repair("a column's name is one word", Edit(first.start, last.end, "_".join(words.split())))
