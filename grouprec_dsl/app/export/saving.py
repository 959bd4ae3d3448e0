"""What `-o` does."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from grouprec_dsl.app.export.answers import Answer, groups_of
from grouprec_dsl.app.files import same_file, write_whole
from grouprec_dsl.diagnostics import Source, error

SUFFIXES = (".csv", ".xlsx", ".json", ".html")


def check_target(path: Path, inputs: Iterable[Path]) -> None:
    """Refuses, before any time is spent, a file that could not or must not be written."""
    where, target = Source(str(path)).span, Path(os.path.realpath(path))
    if path.suffix.lower() not in SUFFIXES:
        raise error(where, "-o cannot write this kind of file", f"end its name in one of {', '.join(SUFFIXES)}")
    for each in inputs:
        if same_file(path, each):
            raise error(where, f'-o would overwrite the input "{each}"', "save the result under another name")
    if not os.access(target.parent, os.W_OK):
        raise error(where, f'the folder "{path.parent}" does not exist, or cannot be written to')


def save(answer: Answer, path: Path, name_owners: bool) -> bool:
    """False if there are no members to list. A table is then not written, so an earlier one is not lost."""
    match path.suffix.lower():
        case ".json":
            content = (json.dumps(answer.to_json(), indent=2) + "\n").encode()
        case ".html":
            from grouprec_dsl.app.export.report import report

            content = report(answer, name_owners).encode(errors="replace")
        case _ if not groups_of(answer):
            return False
        case ".csv":
            from grouprec_dsl.app.export.sheets import csv_text

            content = csv_text(answer).encode("utf-8-sig")  # without the mark, Excel misreads accents
        case _:
            from grouprec_dsl.app.export.workbook import workbook

            content = workbook(answer, path)
    write_whole(path, content)
    return True
