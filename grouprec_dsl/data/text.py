"""Files to bytes, and bytes to text."""

from pathlib import Path

from charset_normalizer import from_bytes

from grouprec_dsl.data.limits import MAX_BYTES, check_limit
from grouprec_dsl.diagnostics import Source, Span, did_you_mean, error

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_ENCODING_HINT = 'save it as UTF-8, or name its encoding after the file, as in `encoding "cp1250"`'


def read_text(path: Path, span: Span | None = None) -> Source:
    """A text file, with every kind of line end as a line feed. `span` is blamed if it cannot be opened."""
    return Source(str(path), with_line_feeds(read_decoded(path, None, span)))


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_bytes(path: Path, span: Span | None = None) -> bytes:
    where = Source(str(path))
    try:
        check_limit(where, path.stat().st_size, MAX_BYTES, "bytes")
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)  # A pipe has no size to ask for.
    except FileNotFoundError:
        hint = did_you_mean(path.name, (other.name for other in path.parent.glob("*")), '"')
        raise error(span or where.span, f'there is no file "{path}"', hint) from None
    except (OSError, ValueError) as cause:
        raise error(span or where.span, f'cannot read "{path}": {getattr(cause, "strerror", cause)}') from None
    check_limit(where, len(content), MAX_BYTES, "bytes or more")
    return content


def read_decoded(path: Path, encoding: str | None, span: Span | None) -> str:
    """A file in the stated encoding, or else in UTF-8, UTF-16 or cp1252."""
    content, name = read_bytes(path, span), str(path)
    if encoding is None:
        # The first that fits: scoring a longer sample would take a UTF-8 minus sign for cp1252.
        match = from_bytes(
            content, steps=1, chunk_size=1, threshold=100, cp_isolation=_ENCODINGS, preemptive_behaviour=False
        ).best()
        if match is None or str(match).count("\0", 0, 8) > 1:  # UTF-16 without its mark passes for UTF-8
            raise error(Source(name).span, "this is not text in UTF-8, UTF-16 or cp1252", _ENCODING_HINT)
        return str(match).removeprefix("\ufeff")
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except UnicodeError as cause:
        raise error(span or Source(name).span, f'"{name}" is not text in {encoding}: {cause}') from None
    except (LookupError, ValueError):
        raise error(span or Source(name).span, f'there is no encoding "{encoding}"', _ENCODING_HINT) from None
