"""Sorts a program's statements by their job, and refuses a second of what there is only one of."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from grouprec_dsl.diagnostics import Diagnostic
from grouprec_dsl.names import column_name, fold
from grouprec_dsl.syntax import nodes


def slot(statement: nodes.Statement) -> tuple[str, Hashable] | None:
    """What a set-up statement defines; no two may define the same."""
    match statement:
        case nodes.TableFrom("scores" | "ratings"):
            return "source of scores", None
        case nodes.Let(name) if column_name(name) == "score":
            return "source of scores", None
        case nodes.Let(name):
            return "`let` of this name", column_name(name)
        case nodes.TableFrom(role):
            return "user table" if role == "users" else "catalogue", None
        case nodes.Item(key):
            return "item with this key", fold(key.value)
        case nodes.ConstraintsFrom():
            return "constraints column", None
        case nodes.Choose():
            return "size", None
        case nodes.Objective():
            return "objective", None
    return None


def overridden(statements: Iterable[nodes.Statement], later: Iterable[nodes.Statement]) -> list[nodes.Statement]:
    """Both, less the earlier set-up statements that a later one replaces."""
    later = list(later)
    slots = {slot(statement) for statement in later} - {None}
    return [statement for statement in statements if slot(statement) not in slots] + later


@dataclass
class SetUp:
    tables: dict[str, nodes.TableFrom] = field(default_factory=dict)
    items: list[nodes.Item] = field(default_factory=list)
    lets: dict[str, nodes.Let] = field(default_factory=dict)
    constraints_from: nodes.Column | None = None
    choose: nodes.Choose | None = None
    objective: nodes.Objective | None = None
    constraints: list[nodes.Block | nodes.Constraint] = field(default_factory=list)
    errors: list[Diagnostic] = field(default_factory=list)

    @classmethod
    def of(cls, statements: Iterable[nodes.Statement]) -> "SetUp":
        setup, first = cls(), dict[Hashable, nodes.Statement]()
        for statement in statements:
            if (defines := slot(statement)) and first.setdefault(defines, statement) is not statement:
                hint = f"keep one; the first is at {first[defines].span}"
                setup.errors.append(Diagnostic(statement.span, f"this is a second {defines[0]}", hint))
            else:
                setup._add(statement)
        return setup

    def _add(self, statement: nodes.Statement) -> None:
        match statement:
            case nodes.TableFrom(role):
                self.tables[role] = statement
            case nodes.Item():
                self.items.append(statement)
            case nodes.Let(name):
                self.lets[column_name(name)] = statement
            case nodes.ConstraintsFrom(column):
                self.constraints_from = column
            case nodes.Choose():
                self.choose = statement
            case nodes.Objective():
                self.objective = statement
            case _:
                self.constraints.append(statement)
