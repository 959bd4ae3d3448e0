"""Ranks a catalogue's items by their best groups, solving only those that can make the list."""

import math
from bisect import insort
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from typing import TYPE_CHECKING, Unpack

from grouprec_dsl.diagnostics import first_of
from grouprec_dsl.workspace import notes
from grouprec_dsl.workspace.ceilings import ceiling
from grouprec_dsl.workspace.item_tasks import Attempt, EarlierGroup, ItemTask, Models, Planner
from grouprec_dsl.workspace.model import as_keys
from grouprec_dsl.workspace.options import DEFAULT_TIME_LIMIT, RankOptions, refusal, validate
from grouprec_dsl.workspace.results import RankedItem, Ranking, Result

if TYPE_CHECKING:
    from grouprec_dsl.workspace.executors import Workers

MOST_JOBS = 256


def rank(models: Models, keys: list[str], **options: Unpack[RankOptions]) -> Ranking:
    _validate(options)
    include, exclude = tuple(as_keys(options.get("include", ()))), tuple(as_keys(options.get("exclude", ())))
    time_limit = options.get("time_limit", DEFAULT_TIME_LIMIT)
    planner = Planner(models, include, exclude, options.get("relax"), time_limit)
    model, _ = planner.pose(ItemTask(keys[0]))  # Bad input is refused before any worker starts.
    with _workers(planner, options) as workers:
        contest = _Contest(planner, workers, options, keys)
        contest.run()
        entries = contest.entries()
    items = tuple(RankedItem(key, replace(result, users=model.users)) for key, result in entries)
    return Ranking(items, contest.skipped, (*contest.notes(), *notes.predictions(model)), tuple(model.diagnostics))


@dataclass(order=True)
class _Candidate:
    """Sorts best first. Until the item is solved, and again after each new listed group, its merit is only a bound."""

    demerit: tuple[float, ...]
    place: int
    key: str = field(compare=False)
    task: ItemTask | None = field(default=None, compare=False)
    result: Result | None = field(default=None, compare=False)


class _Contest:
    """Best first: an item takes its place once its group beats every other item's bound."""

    def __init__(self, planner: Planner, workers: "Workers | None", options: RankOptions, keys: list[str]) -> None:
        self.planner, self.workers, self.total = planner, workers, len(keys)
        self.top, self.overlap = min(options.get("top") or len(keys), len(keys)), options.get("overlap")
        self.cancel, self.on_item = options.get("cancel"), options.get("on_item") or (lambda done, total: None)
        self.earlier: tuple[EarlierGroup, ...] = ()
        self.listed: list[_Candidate] = []
        self.groupless: list[_Candidate] = []
        self.unproven: list[str] = []
        self.solved = 0
        self.waiting = sorted(_Candidate(self._least_demerit(key), place, key) for place, key in enumerate(keys))

    @property
    def stopped(self) -> bool:
        return bool(self.cancel and self.cancel.is_set())

    @property
    def skipped(self) -> int:
        return sum(candidate.result is None for candidate in self.waiting)

    def _least_demerit(self, key: str) -> tuple[float, ...]:
        if self.stopped or (self.top == self.total and self.overlap is None):
            return (-math.inf,)
        return tuple(-value for value in ceiling(self.planner.pose(ItemTask(key))[1]))

    def run(self) -> None:
        while self.waiting and len(self.listed) < self.top:
            candidate = self.waiting.pop(0)
            if self._is_current(candidate):
                self._list(candidate)
            else:
                self._solve(candidate)
        if self.skipped:
            self.on_item(self.total, self.total)

    def _task(self, candidate: _Candidate) -> ItemTask:
        # Looking for a conflict is costly, so it waits until the item is sure to be listed.
        return ItemTask(candidate.key, self.earlier, explain=self.top == self.total)

    def _is_current(self, candidate: _Candidate) -> bool:
        return candidate.task == self._task(candidate)

    def _upcoming(self) -> Iterator[ItemTask]:
        places = self.top - len(self.listed) if self.overlap is None else 1
        for candidate in self.waiting:
            if not self._is_current(candidate):
                yield self._task(candidate)
            elif not (places := places - 1):
                return

    def _attempt(self, task: ItemTask, upcoming: Iterable[ItemTask]) -> Attempt | None:
        if self.stopped:
            return None
        if self.workers is None:
            return self.planner.attempt(task, self.cancel)
        return self.workers.attempt(task, upcoming, self.cancel)

    def _solve(self, candidate: _Candidate) -> None:
        task = self._task(candidate)
        attempt = self._attempt(task, self._upcoming())
        if attempt and candidate.result is None:
            self.solved += 1
            self.on_item(self.solved, self.total)
        attempt = attempt or Attempt(Result("unknown", item=candidate.key), ())
        candidate.task, candidate.result = task, attempt.result
        if not attempt.result.proven:
            self.unproven.append(candidate.key)
        if attempt.result.groups:
            candidate.demerit = tuple(-value for value in attempt.merit)
            insort(self.waiting, candidate)
        else:
            self.groupless.append(candidate)

    def _list(self, candidate: _Candidate) -> None:
        self.listed.append(candidate)
        assert candidate.result is not None
        rows = candidate.result.groups[0].rows
        if self.overlap is not None and self.overlap < len(rows):
            self.earlier += (EarlierGroup(candidate.key, rows, self.overlap),)

    def entries(self) -> list[tuple[str, Result]]:
        """The items with a group; then, if there is room, those without one."""
        rest = sorted(self.groupless, key=lambda candidate: candidate.place)[: self.top - len(self.listed)]
        for candidate in rest:
            task, result = candidate.task, candidate.result
            if task and result and result.status == "infeasible" and not task.explain:
                explained = self._attempt(replace(task, explain=True), ())
                candidate.result = explained.result if explained and explained.result.proven else result
        return [(each.key, each.result) for each in self.listed + rest if each.result]

    def notes(self) -> Iterator[str]:
        if self.earlier:
            yield (
                "Items were filled in order, each with the best group that those before it left. "
                "The list as a whole is not jointly optimal."
            )
        if self.skipped:
            yield f"{self.skipped:,} of {self.total:,} items could not make the top {self.top:,}, and went unsolved."
        if unproven := list(dict.fromkeys(self.unproven)):
            which = first_of([f'"{unproven[0]}"'], len(unproven))
            cause = "The ranking was stopped" if self.stopped else "Time ran out"
            yield f"{cause} before a proof for {which}, so the order is not proven."


def _workers(planner: Planner, options: RankOptions) -> AbstractContextManager["Workers | None"]:
    jobs, scheduler, executor = options.get("jobs", 1), options.get("scheduler"), options.get("executor")
    if (jobs > 1) + (scheduler is not None) + (executor is not None) > 1:
        raise refusal("jobs", "jobs, a scheduler and an executor each say where to solve", "give one")
    if scheduler is not None:
        if find_spec("distributed") is None:
            hint = "install it: pip install 'grouprec[dask]'"
            raise refusal("scheduler", "a cluster needs Dask, which is not installed", hint)
        from grouprec_dsl.workspace.cluster import on_cluster

        return on_cluster(planner, scheduler)
    if executor is None and jobs == 1:
        return nullcontext()
    from grouprec_dsl.workspace.executors import in_processes, on_executor

    return in_processes(planner, jobs) if executor is None else on_executor(planner, executor)


def _validate(options: RankOptions) -> None:
    validate(options, RankOptions.__optional_keys__, may_be_none=["top"])
    if (top := options.get("top")) is not None and top < 1:
        raise refusal("top", "the number of items must be 1 or more")
    if not 1 <= options.get("jobs", 1) <= MOST_JOBS:
        raise refusal("jobs", f"the number of processes must be from 1 to {MOST_JOBS}")
