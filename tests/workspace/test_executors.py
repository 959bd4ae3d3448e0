"""A ranking is the same wherever its items are solved."""

import multiprocessing
import pickle
import socket
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from random import Random

import pytest
from distributed import Client, LocalCluster

import grouprec_dsl as grc

TEXT = """
let score = taste + item.appeal - abs(age - item.ideal)
choose 3 users
every user { item.cost <= my.budget }
users where age > 40 { others have age > 30 }
"""
CASES = [{}, {"top": 3}, {"top": 3, "overlap": 0}]
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}


@pytest.fixture(scope="module")
def workspace():
    rng = Random(1)
    users = (
        {"id": f"u{n}", "age": rng.randint(20, 50), "budget": rng.randint(1, 9), "taste": rng.randint(0, 3)}
        for n in range(12)
    )
    items = [
        {"id": f"t{n}", "appeal": rng.randint(0, 5), "ideal": rng.randint(25, 45), "cost": rng.randint(1, 9)}
        for n in range(24)
    ]
    return grc.Workspace.from_text(TEXT, users, items=items)


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as cluster:
        yield cluster


def test_threads_and_a_callers_processes_give_the_same(workspace):
    with ThreadPoolExecutor(3) as threads, ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as processes:
        for case in CASES:
            alone = workspace.rank(**case)
            assert workspace.rank(executor=threads, **case) == alone
            assert workspace.rank(executor=processes, **case) == alone


def test_jobs_give_the_same(workspace):
    ranking = workspace.rank(jobs=2, top=3, overlap=1)
    assert ranking == workspace.rank(top=3, overlap=1)
    assert all(entry.result.users is workspace.users for entry in ranking.items)
    assert not multiprocessing.active_children()


def test_answers_come_back_without_the_user_table():
    users = [{"id": f"u{n}", "score": n, "note": f"private {n}"} for n in range(5)]
    answers = []

    class Recording(ThreadPoolExecutor):
        def submit(self, function, *arguments):
            answers.append(super().submit(function, *arguments))
            return answers[-1]

    with Recording(1) as executor:
        ranking = grc.rank("choose 2 users", users, items=[{"id": "a"}, {"id": "b"}], executor=executor)
    assert b"private" in pickle.dumps(ranking)
    assert [b"private" in pickle.dumps(answer.result()) for answer in answers] == [False, False]


def test_cancelling_does_not_wait_for_a_busy_executor(workspace):
    cancel, free = threading.Event(), threading.Event()
    with ThreadPoolExecutor(1) as executor:
        executor.submit(free.wait)
        threading.Timer(0.1, cancel.set).start()
        ranking = workspace.rank(executor=executor, cancel=cancel)
        free.set()
    assert {entry.result.status for entry in ranking.items} == {"unknown"}


def test_a_cluster_gives_the_same_and_keeps_nothing(workspace, cluster):
    for case in CASES:
        assert workspace.rank(scheduler=cluster.scheduler_address, **case) == workspace.rank(**case)
    assert not [name for name in cluster.scheduler.worker_plugins if name.startswith("grouprec")]


def test_a_worker_lost_midway_changes_nothing(workspace, cluster):
    lost = cluster.workers[0].process.process

    def kill_one(done, total):
        if done == 2:
            cluster.sync(lost.kill)
            cluster.sync(lost.join)

    assert workspace.rank(scheduler=cluster.scheduler_address, on_item=kill_one) == workspace.rank()
    assert lost.exitcode < 0
    with Client(cluster, set_as_default=False) as client:
        client.wait_for_workers(2)  # Closing a cluster while a worker restarts is slow.


def test_a_scheduler_that_does_not_answer_is_an_error(workspace, monkeypatch):
    monkeypatch.setattr("grouprec_dsl.workspace.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(grc.GrcError, match="no Dask scheduler answers"):
            workspace.rank(scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")


def test_a_cluster_without_workers_is_an_error(workspace, monkeypatch):
    monkeypatch.setattr("grouprec_dsl.workspace.cluster.WORKER_SECONDS", 0.2)
    with LocalCluster(n_workers=0, **LOOPBACK) as empty, pytest.raises(grc.GrcError, match="no workers"):
        workspace.rank(scheduler=empty.scheduler_address)


def test_a_scheduler_lost_midway_is_an_error(workspace):
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, protocol="tcp", **LOOPBACK) as doomed:

        def close(done, total):
            if done == 1:
                doomed.close()

        with pytest.raises(grc.GrcError, match="the cluster failed"):
            workspace.rank(scheduler=doomed.scheduler_address, on_item=close)


def test_a_missing_extra_is_named(workspace, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(grc.GrcError, match=r"grouprec\[dask\]"):
        workspace.rank(scheduler="nowhere")
