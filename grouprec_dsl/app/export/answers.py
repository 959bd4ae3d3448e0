"""What can be saved: one result, or a ranking of several."""

from typing import TypeAlias

from grouprec_dsl.workspace.results import Group, Ranking, Result

Answer: TypeAlias = Result | Ranking


def results_of(answer: Answer) -> list[Result]:
    return [answer] if isinstance(answer, Result) else [each.result for each in answer.items]


def groups_of(answer: Answer) -> list[tuple[Result, Group]]:
    return [(result, group) for result in results_of(answer) for group in result.groups]
