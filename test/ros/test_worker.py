import queue
import threading

import pytest

from irst_ros.ros.worker import NewestWorker


@pytest.fixture
def stages():
    """A worker whose second stage holds each item until `gate` opens. It prepares no 0."""
    prepared, finished, gate = queue.Queue(), [], threading.Event()
    worker = NewestWorker(
        lambda item: prepared.put(item) or item or None,
        lambda item: gate.wait() and finished.append(item),
    )
    yield worker, prepared, finished, gate
    gate.set()
    worker.stop()


def test_the_next_item_is_prepared_meanwhile_and_only_unprepared_ones_are_skipped(stages):
    worker, prepared, finished, gate = stages
    for item in (1, 0, 2):
        assert not worker.offer(item)
        assert prepared.get(timeout=60) == item
    assert [worker.offer(item) for item in (3, 4, 5)] == [False, True, True]
    gate.set()
    worker.wait_until_idle()
    assert finished == [1, 2, 5]


def test_it_is_not_idle_while_an_item_is_in_the_second_stage(stages):
    worker, _, finished, gate = stages
    worker.offer(1)
    threading.Timer(0.1, gate.set).start()
    worker.wait_until_idle()
    assert finished == [1]
