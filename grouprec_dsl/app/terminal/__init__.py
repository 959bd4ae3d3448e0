"""Results and errors as a person reads them in a terminal."""

from grouprec_dsl.app.terminal.comparisons import show_ranking, show_why
from grouprec_dsl.app.terminal.diagnostics import MOST_WARNINGS, show_diagnostics
from grouprec_dsl.app.terminal.results import show_result
from grouprec_dsl.app.terminal.text import console, safe

__all__ = ["MOST_WARNINGS", "console", "safe", "show_diagnostics", "show_ranking", "show_result", "show_why"]
