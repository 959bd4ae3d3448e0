"""Guesses what a statement that does not fit the grammar was meant to be, and tries each guess on the parser."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import takewhile
from typing import NamedTuple

from grouprec_dsl.syntax.corrections import Edit
from grouprec_dsl.syntax.grammar import first_misfit, keywords_among, spellings
from grouprec_dsl.syntax.habits import HABITS
from grouprec_dsl.syntax.misfit import Misfit
from grouprec_dsl.syntax.printer import quote, quote_name
from grouprec_dsl.syntax.tokens import RESERVED_PATTERN

_LONGEST_REPAIRED = 2_000
"""Characters. Every guess parses the statement again."""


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


def _habits(misfit: Misfit) -> Iterator[Repair]:
    offset = misfit.statement.start
    for pattern, replacement, message in HABITS:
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
            yield Repair(message, Edit(token.start, token.end, quote_name(token.text)))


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
            yield Repair(
                "a name that starts with a digit needs backquotes", Edit(first.start, last.end, quote_name(words))
            )
        elif first.kind == "word" and is_value:
            yield Repair("text goes in quotes", Edit(first.start, last.end, quote(words)))
        elif first.kind == "word" and last is not misfit.tokens[-1]:
            yield Repair("a column's name is one word", Edit(first.start, last.end, "_".join(words.split())))
