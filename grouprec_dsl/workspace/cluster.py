"""Solves items on a Dask cluster. Needs the `dask` extra."""

# mypy: allow-untyped-calls

import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from uuid import uuid4

from distributed import Client, KilledWorker, WorkerPlugin, get_worker
from distributed.client import ClosedClientError

from grouprec_dsl.diagnostics import Source, error
from grouprec_dsl.workspace.executors import Workers
from grouprec_dsl.workspace.item_tasks import Attempt, ItemTask, Planner

CONNECT_SECONDS = 5
WORKER_SECONDS = 30


class Delivery(WorkerPlugin):
    """The scheduler hands a plugin to each worker once, those that join or restart later included."""

    def __init__(self, planner: Planner) -> None:
        self.planner = planner

    def setup(self, worker: object) -> None:
        self.stop = threading.Event()

    def teardown(self, worker: object) -> None:
        self.stop.set()


@contextmanager
def on_cluster(planner: Planner, address: str) -> Iterator[Workers]:
    where, name = Source("scheduler").span, f"grouprec-{uuid4()}"
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        hint = "start one with `dask scheduler`, and give its address, such as tcp://127.0.0.1:8786"
        raise error(where, f'no Dask scheduler answers at "{address}"', hint) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise error(where, "the cluster has no workers", f"start one with `dask worker {address}`") from None
        try:
            client.register_plugin(Delivery(planner), name)
            submit = partial(client.get_executor(pure=False).submit, _attempt, name)
            yield Workers(submit, sum(client.nthreads().values()), lambda: client.status == "closed")
        except (OSError, ImportError, KilledWorker, CancelledError, ClosedClientError) as failure:
            hint = "the scheduler and the workers need this version of grouprec, and memory for the tables"
            raise error(where, f"the cluster failed: {failure}", hint) from None
        finally:
            if client.status == "running":
                with suppress(OSError, ValueError):
                    client.unregister_worker_plugin(name)


def _attempt(name: str, task: ItemTask) -> Attempt:
    delivery = get_worker().plugins[name]
    assert isinstance(delivery, Delivery)
    return delivery.planner.attempt(task, delivery.stop)
