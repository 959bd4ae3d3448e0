"""When two spellings mean the same column, or the same text."""

import re
import unicodedata


def fold(text: str) -> str:
    """Text as it is compared: without regard to case, outer spaces or how an accent is encoded."""
    return unicodedata.normalize("NFC", text.strip().lower())


def column_name(header: str) -> str:
    """The name under which a header is known: `Start Date` and `start-date` are both `start_date`."""
    return re.sub(r"[\s_-]+", "_", fold(header))
