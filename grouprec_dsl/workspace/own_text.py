"""Checks what a user typed as their own constraints. The user is not trusted, and is shown the diagnostics."""

from dataclasses import replace

import numpy as np

from grouprec_dsl.compiler.blocks import Compiled
from grouprec_dsl.compiler.cells import only_constraints
from grouprec_dsl.compiler.effort import parts_of
from grouprec_dsl.compiler.rules import Rule
from grouprec_dsl.compiler.scope import FIRST, Environment, Owners
from grouprec_dsl.data.vectors import Rows
from grouprec_dsl.diagnostics import Diagnostic, GrcError, Source, Span
from grouprec_dsl.syntax import nodes
from grouprec_dsl.syntax.parser import parse_recovering

MOST_CHARACTERS = 10_000
MOST_PARTS = 1_000
PARTS_PER_COLUMN = 10
"""A literal is one value, and a column is one for each user."""
BATCH = 20_000


def check_own_text(source: Source, owner: Rows, environment: Environment) -> list[Diagnostic]:
    start = Span(source, 0, 0)
    if len(source.text) > MOST_CHARACTERS:
        return [Diagnostic(start, f"a user's own text may have {MOST_CHARACTERS:,} characters at most")]
    program, diagnostics = parse_recovering(source)
    if (parts := parts_of(program, PARTS_PER_COLUMN)) > MOST_PARTS:
        message = f"this is too much for a user's own text: it has {parts:,} parts, and the limit is {MOST_PARTS:,}"
        return [Diagnostic(start, message, "shorten its lists, or drop some constraints")]
    for statement in program.statements:
        diagnostics += (_discreet(each, statement) for each in _check(statement, owner, environment))
    return sorted(dict.fromkeys(diagnostics), key=lambda diagnostic: diagnostic.span.start)


def _check(statement: nodes.Statement, owner: Rows, environment: Environment) -> list[Diagnostic]:
    compiled = Compiled()
    try:
        (constraint,) = only_constraints(nodes.Program((statement,)))
        compiled.add(constraint, Owners.of(constraint, owner), replace(environment, untrusted=True))
        for rule in compiled.rules:
            _rehearse(rule)
    except GrcError as failure:
        compiled.diagnostics += failure.diagnostics
    return compiled.diagnostics


def _rehearse(rule: Rule) -> None:
    """Does each calculation for every user. One that overflowed in a solve would spoil it for everybody."""
    table = rule.scope.environment.users.table
    if table is None or not rule.scope.has_data:
        return
    rule.claim(0)
    for start in range(0, len(table), BATCH):
        for calculate in rule.scope.calculations.values():
            calculate(np.arange(start, min(start + BATCH, len(table))), FIRST)


def _discreet(diagnostic: Diagnostic, statement: nodes.Statement) -> Diagnostic:
    """An error in a table quotes somebody else's cell."""
    if diagnostic.span.source == statement.span.source:
        return diagnostic
    return Diagnostic(statement.span, "a column here does not hold the kind of value that this needs")
