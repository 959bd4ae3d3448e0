"""The constraints column. Statements that differ only in their literals share one parse, and become one rule."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from grouprec_dsl.compiler.blocks import Compiled
from grouprec_dsl.compiler.scope import Environment, Owners
from grouprec_dsl.data.kinds import present
from grouprec_dsl.data.table import Table
from grouprec_dsl.data.vectors import Rows, ranges
from grouprec_dsl.diagnostics import Diagnostic, GrcError, Source, Span, error
from grouprec_dsl.syntax import nodes
from grouprec_dsl.syntax.parser import parse, parse_recovering
from grouprec_dsl.syntax.tokens import NAME_PATTERN, TEXT_PATTERN, unquote

STATEMENT = rf"(?:{TEXT_PATTERN}|{NAME_PATTERN}|[^;])+"
NEEDS_THE_PARSER = r"[\r\n#{]"
# A number that is valid wherever another is: not part of a name, a date or `1,000`, and not too long.
PLAIN_NUMBER = r"(?<![\w.,/])(?<!\d-)(?:0|[1-9]\d{0,8})(?:\.\d{1,9})?(?![\w.,/-])"
LITERAL = re.compile(rf"({NAME_PATTERN}|{TEXT_PATTERN}|{PLAIN_NUMBER})")
LONGEST_SHARED = 2000
MOST_ERRORS = 20


def only_constraints(program: nodes.Program) -> list[nodes.Constraint]:
    """The statements of a user's own text."""
    constraints = [statement for statement in program.statements if isinstance(statement, nodes.Constraint)]
    if len(constraints) < len(program.statements):
        message = "a user's own text takes constraints only, not set-up statements or blocks"
        raise GrcError(
            *(Diagnostic(s.span, message) for s in program.statements if not isinstance(s, nodes.Constraint))
        )
    return constraints


@dataclass(frozen=True)
class CompiledCells:
    """The column's rules. With `invalid`, the users whose cells have errors."""

    compiled: Compiled
    invalid: Rows


@dataclass(frozen=True)
class _Family:
    """Statements that one tree can serve, and the outcome of compiling them."""

    statements: list[int]
    compiled: Compiled

    @property
    def failed(self) -> bool:
        return not self.compiled.rules


class ConstraintsColumn:
    def __init__(self, table: Table, name: str) -> None:
        self.table, self.name = table, name
        frame = _statements(table.cells(name))
        self.texts: list[str] = frame["statement"].to_list()
        self.lengths: Rows = frame["row"].list.len().to_numpy().astype(np.intp)
        self.starts: Rows = np.cumsum(self.lengths) - self.lengths
        self.rows: Rows = frame["row"].explode().drop_nulls().to_numpy().astype(np.intp)
        self._unchanging: dict[int, list[_Family]] = {}
        shapes = defaultdict(list)
        for statement, text in enumerate(self.texts):
            shapes[_shape(text)].append(statement)
        self.shapes = list(shapes.values())

    def compile(self, environment: Environment, every_error: bool) -> CompiledCells:
        """Call with one item after another: what does not depend on the item is compiled once."""
        compiled, invalid, errors = Compiled(), [self.rows[:0]], 0
        for shape, statements in enumerate(self.shapes):
            families = []
            for family in self._unchanging.get(shape) or self._families(statements, environment):
                families.append(family)
                compiled.extend(family.compiled)
                if family.failed:
                    errors += 1
                    invalid.append(self._owners(family.statements).rows)
                if errors >= MOST_ERRORS and not every_error:
                    return CompiledCells(compiled, np.unique(np.concatenate(invalid)))
            if not any(family.compiled.uses_item for family in families):
                self._unchanging[shape] = families
        return CompiledCells(compiled, np.unique(np.concatenate(invalid)))

    def _families(self, statements: list[int], environment: Environment) -> Iterator[_Family]:
        """Halves a family that fails, until each error is that of one statement, with its own place."""
        compiled = Compiled()
        try:
            constraint, parts = self._parse(statements)
        except GrcError as failure:
            yield _Family(statements[:1], Compiled(diagnostics=list(failure.diagnostics)))
            for statement in statements[1:]:
                yield from self._families([statement], environment)
            return
        if len(parts) == 1:
            compiled.add(constraint, self._lifted(constraint, statements), environment)
            if compiled.rules or len(statements) == 1:
                yield _Family(statements, compiled)
                return
            parts = [statements[: len(statements) // 2], statements[len(statements) // 2 :]]
        for part in parts:
            yield from self._families(part, environment)

    def _parse(self, statements: list[int]) -> tuple[nodes.Constraint, list[list[int]]]:
        """The first statement's tree, and the statements split by the literals that a tree must share."""
        span = self._locate(statements[0], int(self.rows[self.starts[statements[0]]]))
        source = replace(span.source, text=span.text)
        constraints = only_constraints(parse(source))
        if len(constraints) != 1:
            raise error(source.span, "this does not read as one constraint", "put `;` between constraints")
        liftable = set(_liftable(constraints[0]))
        fixed = [place for place, match in enumerate(LITERAL.finditer(source.text)) if match.start() not in liftable]
        if not fixed:
            return constraints[0], [statements]
        parts = defaultdict(list)
        for statement in statements:
            literals = LITERAL.findall(self.texts[statement])
            parts[tuple(literals[place] for place in fixed)].append(statement)
        return constraints[0], list(parts.values())

    def _lifted(self, constraint: nodes.Constraint, statements: list[int]) -> Owners:
        owners, liftable = self._owners(statements), set(_liftable(constraint))
        columns = zip(*map(LITERAL.findall, owners.texts), strict=True)
        literals = {
            match.start(): spellings if spellings[0][0].isdigit() else [unquote(each) for each in spellings]
            for match, spellings in zip(LITERAL.finditer(owners.texts[0]), columns, strict=True)
            if match.start() in liftable
        }
        return replace(owners, literals=literals)

    def _owners(self, statements: Sequence[int]) -> Owners:
        chosen = np.array(statements)
        wordings, places = ranges(self.starts[chosen], self.lengths[chosen])
        rows = self.rows[places]
        texts = [self.texts[statement] for statement in statements]
        return Owners(rows, wordings, texts, lambda copy: self._locate(statements[wordings[copy]], int(rows[copy])))

    def _locate(self, statement: int, row: int) -> Span:
        text, place = self.texts[statement], self.table.place(row, self.name)
        return Source(place.name, text, place.row, place.header).span


def _statements(cells: pl.Series) -> pl.DataFrame:
    """Each distinct statement, with the rows that have it."""
    cell, statement = pl.col("cell"), pl.col("statement")
    frame = pl.DataFrame({"cell": present(cells.str.strip_chars())}).with_row_index("row").drop_nulls()
    frame = frame.group_by("cell", maintain_order=True).agg("row")
    plain = frame.filter(~cell.str.contains(NEEDS_THE_PARSER)).with_columns(statement=cell.str.extract_all(STATEMENT))
    rest = frame.filter(cell.str.contains(NEEDS_THE_PARSER))
    split = pl.Series([_split_by_parser(text) for text in rest["cell"]], dtype=pl.List(pl.String))
    frame = pl.concat([plain, rest.with_columns(statement=split)]).drop("cell").explode("statement")
    frame = frame.with_columns(statement.str.strip_chars()).filter(statement != "")
    return frame.group_by("statement", maintain_order=True).agg(pl.col("row").explode().sort())


def _split_by_parser(cell: str) -> list[str]:
    program, errors = parse_recovering(Source("", cell))
    return [cell] if errors else [statement.span.text for statement in program.statements]


def _shape(text: str) -> tuple[str, ...]:
    """The statement less its literals, but for what kind each is."""
    if len(text) > LONGEST_SHARED or "\n" in text or "#" in text:
        return (text,)
    parts = LITERAL.split(text)
    parts[1::2] = [("." if "." in part else "0") if part[0].isdigit() else part[0] for part in parts[1::2]]
    return tuple(parts)


def _liftable(node: nodes.Node) -> Iterator[int]:
    """Where the literals start whose values neither the parser nor the form of the rule depends on."""
    match node:
        case nodes.Number() | nodes.Text():
            yield node.span.start
        case nodes.Split(text):
            yield from _liftable(text)
        case nodes.ListOf() | nodes.Quantity("between"):
            pass
        case _:
            for child in node.children():
                yield from _liftable(child)
