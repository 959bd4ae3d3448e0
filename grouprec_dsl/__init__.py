"""A language for saying who should be in a group, and the solver that finds the best such group.

Names are imported on first use, so that an app that only parses loads no numeric library.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grouprec_dsl.data.loading import load_table as load_table
    from grouprec_dsl.diagnostics import Diagnostic as Diagnostic
    from grouprec_dsl.diagnostics import GrcError as GrcError
    from grouprec_dsl.diagnostics import Source as Source
    from grouprec_dsl.diagnostics import Span as Span
    from grouprec_dsl.syntax import nodes as nodes
    from grouprec_dsl.syntax.parser import parse as parse
    from grouprec_dsl.syntax.serial import from_json as from_json
    from grouprec_dsl.syntax.serial import to_json as to_json
    from grouprec_dsl.workspace.embedding import Holds as Holds
    from grouprec_dsl.workspace.embedding import check as check
    from grouprec_dsl.workspace.embedding import compile as compile
    from grouprec_dsl.workspace.embedding import load as load
    from grouprec_dsl.workspace.embedding import rank as rank
    from grouprec_dsl.workspace.embedding import solve as solve
    from grouprec_dsl.workspace.results import Culprit as Culprit
    from grouprec_dsl.workspace.results import Fix as Fix
    from grouprec_dsl.workspace.results import Group as Group
    from grouprec_dsl.workspace.results import Progress as Progress
    from grouprec_dsl.workspace.results import RankedItem as RankedItem
    from grouprec_dsl.workspace.results import Ranking as Ranking
    from grouprec_dsl.workspace.results import Result as Result
    from grouprec_dsl.workspace.results import Verdict as Verdict
    from grouprec_dsl.workspace.results import Why as Why
    from grouprec_dsl.workspace.workspace import Workspace as Workspace
else:
    _EXPORTS = {
        "data.loading": ["load_table"],
        "diagnostics": ["Diagnostic", "GrcError", "Source", "Span"],
        "syntax.parser": ["parse"],
        "syntax.serial": ["from_json", "to_json"],
        "workspace.embedding": ["Holds", "check", "compile", "load", "rank", "solve"],
        "workspace.results": [
            "Culprit",
            "Fix",
            "Group",
            "Progress",
            "RankedItem",
            "Ranking",
            "Result",
            "Verdict",
            "Why",
        ],
        "workspace.workspace": ["Workspace"],
    }
    _HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
    __all__ = ["nodes", *_HOMES]

    def __getattr__(name: str) -> object:
        if name == "nodes":
            return import_module("grouprec_dsl.syntax.nodes")
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"grouprec_dsl.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
