"""The exit statuses that scripts rely on."""

from enum import IntEnum


class Exit(IntEnum):
    OK = 0
    NO = 1
    """No satisfiable group, or a file that is not formatted."""
    BAD_INPUT = 2
    FAILED = 70
    """A fault of the program or of the machine, not of the input."""
    INTERRUPTED = 130
