"""How much text the parser takes on. Each limit is well above real use."""

MAX_CHARACTERS = 5_000_000

MAX_DEPTH = 64
"""Levels of brackets, operators and `else if`. Low enough that any recursive walk of an AST fits Python's stack."""

MAX_WHOLE_DIGITS = 15
"""Before the decimal point. A float holds every such whole number exactly."""

MAX_DECIMAL_PLACES = 30

MAX_ERRORS = 100
"""After this many, the rest of a text is not read."""
