"""Where items are solved: here, on a caller's executor, or in local processes.

Workers only solve ahead what the ranking is likely to ask for next, so they cannot change its outcome.
"""

import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from itertools import islice
from typing import Any

from grouprec_dsl.diagnostics import Source, error
from grouprec_dsl.solver.outcome import Cancel
from grouprec_dsl.workspace.item_tasks import Attempt, ItemTask, Planner

AHEAD_PER_WORKER = 4
POLL_SECONDS = 0.05


@dataclass
class Workers:
    submit: Callable[[ItemTask], "Future[Attempt]"]
    count: int
    is_lost: Callable[[], bool] = lambda: False
    """For workers whose futures never end once the connection does."""
    _futures: dict[ItemTask, "Future[Attempt]"] = field(default_factory=dict)

    def attempt(self, task: ItemTask, upcoming: Iterable[ItemTask], cancel: Cancel | None) -> Attempt | None:
        """None if cancelled."""
        wanted = [task, *islice(upcoming, AHEAD_PER_WORKER * self.count)]
        self.drop(each for each in self._futures if each.earlier != task.earlier)
        self._futures |= {each: self.submit(each) for each in wanted if each not in self._futures}
        while not wait([self._futures[task]], POLL_SECONDS).done:
            if cancel and cancel.is_set():
                return None
            if self.is_lost():
                raise ConnectionError("the connection was lost")
        return self._futures.pop(task).result()

    def drop(self, tasks: Iterable[ItemTask] | None = None) -> None:
        """Those that have not started never will. All of them, unless told."""
        for task in list(self._futures if tasks is None else tasks):
            self._futures.pop(task).cancel()


@dataclass(frozen=True)
class Parcel:
    """A planner that is pickled once however often it is sent, and unpickled once in each process."""

    planner: Planner
    stop: threading.Event = field(default_factory=threading.Event)
    """Reaches only the workers that are threads."""

    def attempt(self, task: ItemTask) -> Attempt:
        return self.planner.attempt(task, self.stop)

    @cached_property
    def _pickled(self) -> bytes:
        return pickle.dumps(self.planner)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (self._pickled,)


@lru_cache(maxsize=1)
def _unpack(pickled: bytes) -> Parcel:
    return Parcel(pickle.loads(pickled))


@contextmanager
def on_executor(planner: Planner, executor: Executor) -> Iterator[Workers]:
    parcel = Parcel(planner)
    workers = Workers(lambda task: executor.submit(parcel.attempt, task), os.cpu_count() or 1)
    try:
        yield workers
    finally:
        workers.drop()
        parcel.stop.set()


@contextmanager
def in_processes(planner: Planner, jobs: int) -> Iterator[Workers]:
    # A forked child would inherit the locks of polars' threads, but not the threads.
    context = multiprocessing.get_context("spawn")
    stop = context.Event()
    pool = ProcessPoolExecutor(jobs, context, _start_process, (Parcel(planner), stop))
    try:
        yield Workers(lambda task: pool.submit(_attempt_in_process, task), jobs)
    except BrokenExecutor:
        hint = 'it may have run out of memory; a script must call rank under `if __name__ == "__main__":`'
        raise error(Source("jobs").span, "a worker process ended without an answer", hint) from None
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


_in_this_process: Callable[[ItemTask], Attempt]


def _start_process(parcel: Parcel, stop: Cancel) -> None:
    global _in_this_process
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the workers too, but it is the parent's to answer.
    _in_this_process = partial(parcel.planner.attempt, cancel=stop)


def _attempt_in_process(task: ItemTask) -> Attempt:
    return _in_this_process(task)
