"""Writes a file whole or not at all."""

import os
import secrets
import shutil
from pathlib import Path

from grouprec_dsl.diagnostics import Source, error


def write_whole(path: Path, content: bytes) -> None:
    """A link is followed, and a file that is replaced keeps its permissions."""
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
