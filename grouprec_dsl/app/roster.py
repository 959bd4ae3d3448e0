"""The members of a group, as the terminal and the report list them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from grouprec_dsl.app.wording import cell_text, figure
from grouprec_dsl.workspace.results import Group, Result

_NAMING = re.compile(r"^(?:(?:your|full|first|last|given|family|sur)[ _]?)?name$", re.IGNORECASE)


@dataclass(frozen=True)
class Roster:
    """A group as a table: the key, any names, the score if there is one, then the columns that constraints use."""

    headers: list[str]
    rows: list[list[str]]
    numeric: list[bool]

    @classmethod
    def of(cls, result: Result, group: Group, most: int | None = None) -> "Roster":
        users, keys, predicted = result.users, group.members[:most], set(group.predicted)
        assert users is not None
        records = users.records(group.rows[:most])

        def of_table(names: Iterable[str]) -> list[tuple[str, list[str]]]:
            places = (at for at in map(users.names.index, names) if users.headers[at] != users.key_name)
            return [(users.headers[at], [cell_text(record[at]).strip() for record in records]) for at in places]

        # A number or an address does not tell the reader who a member is.
        naming = [] if _NAMING.search(users.key_name or "") else [*filter(_NAMING.search, users.names)][:2]
        columns = [(users.key_name or "row", list(keys)), *of_table(naming)]
        if any(score is not None for score in group.scores):
            marks = ["~" if key in predicted else "" for key in keys]
            scores = zip(marks, group.scores, strict=False)
            columns.append(("score", [mark + figure(score, 2 if mark else 4) for mark, score in scores]))
        columns += of_table(name for name in result.columns if name not in ("score", *naming))
        numeric = [all(cell.lstrip("~-$€£")[:1].isdigit() for cell in cells if cell) for _, cells in columns[1:]]
        rows = [list(row) for row in zip(*(cells for _, cells in columns), strict=True)]
        return cls([header for header, _ in columns], rows, [False, *numeric])
