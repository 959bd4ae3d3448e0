"""What the commands do with files and stdin."""

import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

import click

from grouprec_dsl.diagnostics import Source, error

STDIN = "<stdin>"


def write_whole(path: Path, content: bytes) -> None:
    """Whole or not at all. A link is followed, and a file that is replaced keeps its permissions."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".grouprec-{secrets.token_hex(8)}")
    try:
        try:
            with draft.open("xb") as file:
                if target.exists():
                    target.open("r+b").close()  # a rename alone would replace a read-only file
                    shutil.copymode(target, draft)
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as cause:
        raise error(Source(str(path)).span, f"cannot write this file: {cause.strerror}") from None


def same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except (OSError, ValueError):
        return False


def stdin_lines() -> Iterator[str]:
    try:
        yield from click.open_file("-", encoding="utf-8-sig")
    except UnicodeError:
        raise error(Source(STDIN).span, "this is not text in UTF-8") from None
