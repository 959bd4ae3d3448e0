"""What --group, --include and --exclude take: keys, or files of them."""

import csv
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grouprec_dsl.compiler.references import unknown_key
from grouprec_dsl.data.key_lists import read_keys
from grouprec_dsl.data.suffixes import TABLE_SUFFIXES
from grouprec_dsl.data.table import Table
from grouprec_dsl.diagnostics import Source, error
from grouprec_dsl.workspace.workspace import Workspace

FILE_SUFFIXES = (*TABLE_SUFFIXES, ".txt")


@dataclass
class KeyArguments:
    """Keys as the table spells them."""

    typed: list[str] = field(default_factory=list)
    filed: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)

    @classmethod
    def read(cls, option: str, arguments: Iterable[str], workspace: Workspace) -> "KeyArguments":
        found = cls()
        users = workspace.model().users if workspace.users is None else workspace.users  # `model` says what is lacking
        for argument in arguments:
            is_key = argument.isprintable() and users.has_key(argument)
            is_file = os.path.exists(argument) and not os.path.isdir(argument)  # noqa: PTH110, PTH112 (never raise)
            if is_key and is_file:
                hint = f"for the file write ./{argument}; for the key, put a comma after it"
                raise error(Source(option).span, f'"{argument}" is both a key and a file', hint)
            if is_file or (not is_key and argument.lower().endswith(FILE_SUFFIXES)):
                found.files.append(Path(argument))
                found.filed += _known(read_keys(Path(argument), users), users, argument)
            else:
                found.typed += _known([argument] if is_key else _split(argument), users, option)
        return found

    @property
    def keys(self) -> list[str]:
        return self.filed + self.typed


def read_key_options(options: Mapping[str, Any], workspace: Workspace) -> dict[str, KeyArguments]:
    """By name, those of the options that list users."""
    names = [name for name in ("group", "include", "exclude") if name in options]
    lists = {name: KeyArguments.read(f"--{name}", options[name], workspace) for name in names}
    if "include" in lists:
        # A file is a booked group, from which the excluded have dropped out.
        dropped = set(lists["exclude"].keys)
        lists["include"].filed = [key for key in lists["include"].filed if key not in dropped]
    return lists


def _split(argument: str) -> list[str]:
    """At commas and line ends; a key that holds a comma is put in double quotes."""
    lines = argument.encode(errors="replace").decode().splitlines()
    return [key.strip() for cells in csv.reader(lines, skipinitialspace=True) for key in cells if key.strip()]


def _known(keys: list[str], users: Table, place: str) -> list[str]:
    rows = users.rows_of(keys)
    if (rows < 0).any():
        raise unknown_key(keys[int(rows.argmin())], users, Source(place).span)
    return users.keys(rows)
