"""Statements to rules: who owns each constraint, and the slips that authors tend to make there."""

from dataclasses import dataclass, field

import numpy as np

from grouprec_dsl.compiler import expressions, references
from grouprec_dsl.compiler.rules import Rule, compile_rule
from grouprec_dsl.compiler.scope import FIRST, Environment, Owners, Scope
from grouprec_dsl.data.vectors import FALSE, TRUE, UNKNOWN, Rows
from grouprec_dsl.diagnostics import Diagnostic, GrcError, first_of, warning
from grouprec_dsl.syntax import nodes


@dataclass
class Compiled:
    """Rules, and all that is wrong or doubtful in their source."""

    rules: list[Rule] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    uses_item: bool = False

    def add(self, constraint: nodes.Constraint, owners: Owners, environment: Environment) -> None:
        try:
            rule = compile_rule(constraint, owners, environment)
            slips = _owners_fail_themselves(rule) if rule.scope.has_data else []
        except GrcError as failure:
            self.diagnostics += failure.diagnostics
            self.uses_item = True  # another item may mend it
        else:
            self.rules.append(rule)
            self.diagnostics += rule.scope.warnings + slips
            self.uses_item |= rule.scope.uses_item

    def extend(self, other: "Compiled") -> None:
        self.rules += other.rules
        self.diagnostics += other.diagnostics
        self.uses_item |= other.uses_item


def compile_statement(statement: nodes.Block | nodes.Constraint, environment: Environment) -> Compiled:
    compiled = Compiled()
    if not isinstance(statement, nodes.Block):
        compiled.add(statement, Owners.of(statement), environment)
        return compiled
    scope = Scope(environment, Owners.of(statement))
    try:
        rows = _owners_of(statement, scope)
    except GrcError as failure:
        scope.warnings += failure.diagnostics
        rows, scope.uses_item = np.zeros(0, np.intp), True
    compiled.diagnostics, compiled.uses_item = scope.warnings, scope.uses_item
    for constraint in statement.constraints:
        compiled.add(constraint, Owners.of(constraint, rows), environment)
        if isinstance(statement, nodes.UsersWhere):
            compiled.diagnostics += _bare_in_users_where(constraint)
    return compiled


def _owners_of(block: nodes.Block, scope: Scope) -> Rows:
    table = scope.environment.users.table
    everyone = np.arange(0 if table is None else len(table))
    match block:
        case nodes.UserBlock(key):
            return np.array([references.rows_of_key(key, scope)(0)])
        case nodes.EveryUser():
            return everyone
        case nodes.UsersWhere(condition):
            test = expressions.condition(condition, scope)
            if not scope.has_data:
                return everyone
            truth = np.broadcast_to(test.scalars(everyone, FIRST).data, everyone.shape)
            if (passed_over := np.count_nonzero(truth == UNKNOWN)) and test.blanks:
                columns = " or ".join(f"`{blanks.name}`" for blanks in test.blanks)
                message = f"this passes over {passed_over:,} of the users, whose {columns} is missing"
                scope.warnings.append(warning(condition.span, message))
            return np.flatnonzero(truth == TRUE)


def _bare_in_users_where(constraint: nodes.Constraint) -> list[Diagnostic]:
    bare = constraint.constraint if isinstance(constraint, nodes.Prefer) else constraint
    kinds = {type(node) for node in bare.walk()}
    if not isinstance(bare, nodes.Condition) or nodes.Column not in kinds or kinds & {nodes.Aggregate, nodes.MyColumn}:
        return []
    hint = "for the owner's own value write `my.`; for the other members, `others have`; for all, `everyone has`"
    return [warning(bare.span, "this asks it of every member of the group, not only of these users", hint)]


def _owners_fail_themselves(rule: Rule) -> list[Diagnostic]:
    test, owners, table = rule.lowered.of_each, rule.owners, rule.scope.environment.users.table
    if test is None or table is None or not rule.hopeless.any() or not test.per_member:
        return []
    copies = np.flatnonzero(rule.hopeless)
    copies = copies[test.scalars(owners.rows[copies], copies).data == FALSE]
    if not len(copies):
        return []
    who = first_of([f'"{table.keys(owners.rows[copies[:1]])[0]}"'], len(copies))
    message = f"this is asked of the owner too, and {who} cannot meet it"
    return [warning(owners.locate(int(copies[0])), message, "to leave the owner out, write `others have …`")]
