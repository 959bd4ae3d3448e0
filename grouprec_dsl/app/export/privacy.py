"""Takes out of a result whatever tells whose a personal constraint is, or whom it is about."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property

from grouprec_dsl.data.table import Table
from grouprec_dsl.names import fold
from grouprec_dsl.syntax.tokens import Token, scan, unquote, usual_sign
from grouprec_dsl.workspace.results import Culprit, Fix, Result, Verdict

CROWD = 5
"""A value that so many users share singles nobody out."""
HIDDEN = "…"
_EQUALITIES = {"=", "!=", "in"}
_JOINERS = {"and", "or", "where", "with", "if", "then", "else"}


def anonymous(result: Result) -> Result:
    """Owners become numbers that can be counted, but are not to be shown."""
    assert result.users is not None
    censor = _Censor(result.users, result.columns)
    verdicts = [verdict for group in result.groups for verdict in group.constraints]
    public = {v.text for v in verdicts if v.owner is None} | {c.text for c in result.conflict if not c.owners}
    public -= {v.text for v in verdicts if v.owner is not None} | {c.text for c in result.conflict if c.owners}
    eligibility, notes = result.eligibility, result.notes
    if eligibility:
        masked = {each.text: censor.text(each.text) for each in eligibility.exclusions if each.text not in public}
        exclusions = tuple(replace(each, text=masked.get(each.text, each.text)) for each in eligibility.exclusions)
        eligibility = replace(eligibility, exclusions=exclusions)
        for text, mask in masked.items():
            notes = tuple(note.replace(f"`{text}`", f"`{mask}`") for note in notes)
    return replace(
        result,
        groups=tuple(replace(g, constraints=tuple(map(censor.verdict, g.constraints))) for g in result.groups),
        conflict=tuple(map(censor.culprit, result.conflict)),
        fixes=tuple(map(censor.fix, result.fixes)),
        eligibility=eligibility,
        notes=notes,
        skipped=_unnamed(result.skipped),
        warnings=(),
    )


def _unnamed(keys: Sequence[str]) -> tuple[str, ...]:
    return tuple(map(str, range(len(keys))))


class _Censor:
    def __init__(self, users: Table, columns: Sequence[str]) -> None:
        self.users, self.columns = users, columns
        self.numbers: dict[str, str] = {}
        self.text = cache(self._text)

    def verdict(self, verdict: Verdict) -> Verdict:
        if verdict.owner is None:
            return verdict
        owner = self.numbers.setdefault(verdict.owner, str(len(self.numbers)))
        hidden = Verdict(self.text(verdict.text), owner, verdict.holds, "", 0, soft=verdict.soft)
        # A figure that depends on the owner's own values would point to the owner.
        own = any(token.text.lower() in ("my", "similarity") for token in scan(verdict.text))
        return hidden if own or HIDDEN in hidden.text else replace(hidden, value=verdict.value, limit=verdict.limit)

    def culprit(self, culprit: Culprit) -> Culprit:
        return Culprit(self.text(culprit.text), _unnamed(culprit.owners), "", 0) if culprit.owners else culprit

    def fix(self, fix: Fix) -> Fix:
        if not fix.owners:
            return fix
        return Fix(self.text(fix.text), fix.replacement and self.text(fix.replacement), _unnamed(fix.owners))

    @cached_property
    def common_values(self) -> set[str]:
        counts = (self.users.cells(name).rename("value").value_counts().drop_nulls() for name in self.columns)
        return {fold(value) for each in counts for value in each.filter(each["count"] >= CROWD)["value"]}

    def _text(self, text: str) -> str:
        """The constraint without its comments, and without the values that could stand for a person."""
        pieces, end = [], 0
        clause: list[Token] = []
        for token in scan(text):
            if token.kind not in ("comment", "newline"):
                pieces += [" " * (token.start > end), HIDDEN if self._singles_out(token, clause) else token.text]
                clause, end = [] if token.text.lower() in _JOINERS else [*clause, token], token.end
        return "".join(pieces)

    def _singles_out(self, token: Token, before: Sequence[Token]) -> bool:
        words = [each.text.lower() for each in before if each.text.lower() not in ("prefer", "not", "(")]
        if token.kind in ("text", "unclosed"):
            value = unquote(token.text)
            if self.users.has_key(value):
                return True
        elif token.kind in ("number", "date") and ")" not in words and _EQUALITIES.intersection(map(usual_sign, words)):
            value = token.text
        else:
            return False
        return words[:2] != ["item", "."] and fold(value) not in self.common_values
