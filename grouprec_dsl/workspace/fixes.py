"""The smallest changes to one constraint with which a group is found."""

from dataclasses import replace

from grouprec_dsl.compiler.closures import Groups
from grouprec_dsl.compiler.problem import Problem
from grouprec_dsl.compiler.rules import Rule, compile_rule
from grouprec_dsl.compiler.scope import Owners
from grouprec_dsl.data.vectors import Rows
from grouprec_dsl.syntax import nodes
from grouprec_dsl.syntax.parser import parse
from grouprec_dsl.workspace.inquiry import Clause, Inquiry
from grouprec_dsl.workspace.results import Fix
from grouprec_dsl.workspace.thresholds import Threshold, bisect, thresholds

MOST_NEIGHBOURS = 10


def fixes(inquiry: Inquiry, clause: Clause) -> list[Fix]:
    """For the owners who are to blame if that is enough, else for all."""
    objective = inquiry.model.objective
    if any(objective and rule is objective.known for rule, _ in clause.wordings):
        return []
    rest = inquiry.without(clause)
    if not (found := inquiry.search(rest).groups):
        return [] if clause.among is None else fixes(inquiry, replace(clause, among=None))
    witness = found[0].members
    if clause is inquiry.size:
        return [Fix(clause.text, text) for text in _nearest_size(inquiry, rest, len(witness))]
    nearest = (_nearest(inquiry, threshold, clause, rest, witness) for threshold in thresholds(clause.text))
    owners = inquiry.owner_keys(clause)
    return [Fix(clause.text, text, owners) for text in [*filter(None, nearest), None]]


def _nearest_size(inquiry: Inquiry, rest: Problem, known: int) -> list[str]:
    fewest, most = inquiry.choose.fewest, inquiry.choose.most

    def widened(reach: int) -> range:
        return range(max(1, fewest - reach), most + reach + 1)

    reach = bisect(
        0, max(fewest - known, known - most), lambda reach: inquiry.works(replace(rest, sizes=widened(reach)))
    )
    sizes = [size for size in (fewest - reach, most + reach) if size > 0]
    sizes = [size for size in sizes if inquiry.works(replace(rest, sizes=range(size, size + 1)))] or [known]
    if fewest == most:
        return [str(replace(inquiry.choose, fewest=size, most=size)) for size in sizes]
    return [str(replace(inquiry.choose, fewest=min(size, fewest), most=max(size, most))) for size in sizes]


def _nearest(inquiry: Inquiry, threshold: Threshold, clause: Clause, rest: Problem, witness: Rows) -> str | None:
    owners = None if clause.is_organisers else clause.owners()

    def rule_at(steps: int) -> Rule:
        (constraint,) = parse(threshold.moved(steps)).statements
        assert isinstance(constraint, nodes.Constraint)
        return compile_rule(constraint, Owners.of(constraint, owners), inquiry.model.bound.environment)

    def works(steps: int) -> bool:
        return inquiry.works(replace(rest, rules=(*rest.rules, rule_at(steps))))

    def suits_witness(steps: int) -> bool:
        return bool(replace(rest, rules=(rule_at(steps),), kept={}).assess(Groups(witness))[0][0])

    if not threshold.loosens:
        return next(map(threshold.moved, filter(works, threshold.neighbours(MOST_NEIGHBOURS))), None)
    # The witness gives a threshold that works without any solving.
    if suits_witness(threshold.room):
        enough = 1
        while not suits_witness(enough):
            enough = min(2 * enough, threshold.room)
    elif threshold.room and works(threshold.room):
        enough = threshold.room
    else:
        return None
    steps = bisect(0, enough, works)
    return None if threshold.says_nothing(steps) else threshold.moved(steps)
