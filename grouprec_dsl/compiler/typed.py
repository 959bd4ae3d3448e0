"""A checked per-user expression, as a closure with its type."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import cast

import numpy as np

from grouprec_dsl.compiler.scope import FIRST
from grouprec_dsl.data.vectors import Kind, Lists, Rows, Scalars, Vector


@dataclass(frozen=True)
class Blanks:
    """A column, and whose value in it an expression reads."""

    name: str
    vector: Vector = field(compare=False)
    mine: bool


@dataclass(frozen=True, eq=False)
class Typed:
    run: Callable[[Rows, Rows], Vector]
    """From members and the copies of the constraint that judge them, to values. A single row is broadcast."""
    kind: Kind | None
    """None where it cannot be known, and so fits anything."""
    is_list: bool = False
    shape: str | None = None
    """None unless the value is the member's. Equal shapes with equal `constants` have equal values."""
    constants: tuple["Typed", ...] = ()
    complete: bool = True
    """Never missing."""
    computed: bool = False
    blanks: tuple[Blanks, ...] = ()
    """The columns that it reads in which some value is missing."""
    reread: Callable[[Kind], "Typed | None"] | None = None
    """For text that may stand for another kind of value."""

    @property
    def per_member(self) -> bool:
        return self.shape is not None

    def scalars(self, members: Rows, copies: Rows) -> Scalars:
        return cast(Scalars, self.run(members, copies))

    def constant(self, copy: int) -> Vector:
        return self.run(FIRST, np.array([copy]))

    def signature(self, copy: int) -> str:
        """A text that is the same for expressions with the same values, whichever constraint they are part of."""
        if self.shape is None:
            return repr(self.constant(copy).value(0))
        return self.shape + "".join(f"|{constant.signature(copy)}" for constant in self.constants)


def leaf(vector: Vector, run: Callable[[Rows, Rows], Vector], shape: str | None = None) -> Typed:
    """A value that `run` picks out of `vector`."""
    is_list = isinstance(vector, Lists)
    return Typed(run, vector.kind, is_list, shape, complete=not is_list and not vector.missing.any())


def constant(vector: Vector) -> Typed:
    return leaf(vector, lambda members, copies: vector)


def apply(
    name: str,
    function: Callable[..., Vector],
    operands: Sequence[Typed],
    kind: Kind | None,
    *,
    is_list: bool = False,
    complete: bool | None = None,
    computed: bool = False,
) -> Typed:
    """The closure that calls `function` on the operands' values."""
    runs = [operand.run for operand in operands]
    per_member = any(operand.per_member for operand in operands)
    return Typed(
        lambda members, copies: function(*(run(members, copies) for run in runs)),
        kind,
        is_list,
        shape=f"{name}({','.join(operand.shape or '?' for operand in operands)})" if per_member else None,
        constants=tuple(c for operand in operands for c in (operand.constants if operand.per_member else [operand])),
        complete=all(operand.complete for operand in operands) if complete is None else complete,
        computed=computed or any(operand.computed for operand in operands),
        blanks=tuple(dict.fromkeys(blanks for operand in operands for blanks in operand.blanks)),
    )
