"""What the users whom the search has met so far demand, and what it costs to refuse them."""

from collections import defaultdict
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np

from grouprec_dsl.compiler import formulas
from grouprec_dsl.compiler.closures import NOBODY
from grouprec_dsl.compiler.rules import Claim, Rule
from grouprec_dsl.compiler.scope import ORGANISER
from grouprec_dsl.data.vectors import Floats, Mask, Rows
from grouprec_dsl.solver.exact import measures
from grouprec_dsl.solver.exact.measures import Demand
from grouprec_dsl.solver.exact.node import Node
from grouprec_dsl.solver.exact.stage import HARD, Stage
from grouprec_dsl.solver.exact.translation import Translator

ENTRY = np.dtype(
    [("owner", np.intp), ("measure", np.intp), ("level", float), ("alarm", float), ("debt", np.intp)], align=True
)
DEBT = np.dtype([("owner", np.intp), ("rank", np.intp), ("penalty", float)], align=True)


@dataclass(frozen=True)
class Dues:
    """What follows, at a node, from the demands that are broken there."""

    owed: Mask
    """By debt."""
    debts: np.ndarray

    @property
    def barred(self) -> Rows:
        return np.asarray(self.debts["owner"][self.debts["rank"] == HARD])

    def penalties(self, rank: int) -> tuple[Rows, Floats, float]:
        """The users who pay on a goal if chosen, with how much; and what the organiser pays."""
        debts = self.debts[self.debts["rank"] == rank]
        own = debts["owner"] != ORGANISER
        users, which = np.unique(debts["owner"][own], return_inverse=True)
        amounts = np.bincount(which, debts["penalty"][own], len(users)).astype(float)
        return users, amounts, float(debts["penalty"][~own].sum())


class Ledger:
    """A debt is one owner's constraint, which is owed if any of its entries, one for each demand, is broken."""

    def __init__(self, stage: Stage, translator: Translator) -> None:
        self.stage, self.translator = stage, translator
        self.met = np.zeros(len(translator.pool), bool)
        self.entries, self.debts = np.zeros(0, ENTRY), np.zeros(0, DEBT)
        self.demands: list[Demand] = []
        """By entry."""
        self.required: list[Demand] = []
        """The organiser's hard demands."""
        self.links: dict[int, list[tuple[int, bool]]] = defaultdict(list)
        """By owner: the users whom they go only with, or never. Each is an exact row, and needs no branching."""
        self._translated: dict[Claim, list[Demand]] = {}
        self.meet(NOBODY, organiser=True)

    def meet(self, places: Rows, organiser: bool = False) -> None:
        places = places[~self.met[places]]
        if not len(places) and not organiser:
            return
        self.met[places] = True
        pool, entries = self.translator.pool, []
        debts: dict[object, tuple[int, tuple[int, int, float]]] = {}
        for rule, copy, user in self.stage.problem.copies(pool.users[places], organiser):
            if (terms := self.stage.terms.get(rule)) is None or self.stage.is_settled(rule, copy, user):
                continue
            owner = ORGANISER if user == ORGANISER else int(pool.place_of[user])
            for demand in self._demands(rule, copy):
                if terms.rank == HARD and owner == ORGANISER:
                    self.required.append(demand)
                elif terms.rank == HARD and isinstance(demand.measure, measures.Named):
                    self.links[owner].append((demand.measure.place, demand.measure.sign > 0))
                else:
                    key = (owner, terms.rank) if terms.once else (rule, copy)
                    debt = debts.setdefault(key, (len(self.debts) + len(debts), (owner, terms.rank, terms.penalty)))[0]
                    entries.append((owner, demand.measure.number, demand.level, demand.alarm, debt))
                    self.demands.append(demand)
        if entries:
            self.entries = np.concatenate([self.entries, np.array(entries, ENTRY)])
            self.debts = np.concatenate([self.debts, np.array([debt for _, debt in debts.values()], DEBT)])

    def _demands(self, rule: Rule, copy: int) -> list[Demand]:
        claim = rule.claim(copy)
        if claim not in self._translated:
            self._translated[claim] = self.translator.demands(claim.formula, rule.scope.environment.has_subset)
        return self._translated[claim]

    def dues(self, node: Node) -> Dues:
        ceilings = np.full(len(self.translator.measures), np.inf)
        ceilings[list(node.ceilings)] = list(node.ceilings.values())
        owed = np.zeros(len(self.debts), bool)
        owed[self.entries["debt"][self.entries["level"] > ceilings[self.entries["measure"]]]] = True
        return Dues(owed, self.debts[owed])

    def paid_as_weights(self, users: Rows, amounts: Floats) -> formulas.Weights:
        """Penalties as a row, to hold an earlier goal at the value that it reached."""
        place_of = self.translator.pool.place_of
        users, amounts = np.append(users, len(self.met)), np.append(amounts, 0.0)

        def at(rows: Rows) -> Floats:
            nearest = np.searchsorted(users, place_of[rows])
            return np.where(users[nearest] == place_of[rows], amounts[nearest], 0.0)

        return formulas.Weights(f"paid{blake2b(users.tobytes() + amounts.tobytes()).hexdigest()}", at)
