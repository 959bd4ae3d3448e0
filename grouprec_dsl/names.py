"""When two spellings mean the same column, or the same text."""

import re
import unicodedata
from functools import lru_cache

# Not NFKC as a whole, under which 10² would be 102.
_LOOK_ALIKES = str.maketrans(
    {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0xFF01, 0xFFEF)}  # full and half width
    | dict.fromkeys([*map(chr, range(0x2000, 0x200B)), *"\u00a0\u202f\u205f\u3000"], " ")
    | dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff", "")
    | dict.fromkeys("‘’ʼ", "'")
    | dict.fromkeys("“”", '"')
    | dict.fromkeys("‐‑–−", "-")
)


def as_typed(text: str) -> str:
    """Text as a plain keyboard gives it: without the typography that word processors and web pages put in."""
    return text if text.isascii() else unicodedata.normalize("NFC", text.translate(_LOOK_ALIKES))


def fold(text: str) -> str:
    """Text as it is compared: without regard to case, outer spaces or typography."""
    return as_typed(text.lower()).strip()


@lru_cache(maxsize=1024)
def column_name(header: str) -> str:
    """The name under which a header is known: `Start Date` and `start-date` are both `start_date`."""
    return re.sub(r"[\s_-]+", "_", fold(header))
