"""A thread that always takes the newest frame, so that a slow step never builds a queue."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

Item = TypeVar("Item")


class NewestWorker(Generic[Item]):
    def __init__(self, work: Callable[[Item], None]) -> None:
        self._work = work
        self._waiting: Item | None = None
        self._stopping = False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._run, name="irst worker", daemon=True)
        self._thread.start()

    def offer(self, item: Item) -> bool:
        """Returns whether this displaced an item that was still waiting."""
        with self._changed:
            displaced, self._waiting = self._waiting is not None, item
            self._changed.notify()
        return displaced

    def stop(self) -> None:
        """Wait for the item in progress, and drop the one that waits."""
        with self._changed:
            self._stopping = True
            self._changed.notify()
        self._thread.join()

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._stopping or self._waiting is not None)
                item, self._waiting = self._waiting, None
                if self._stopping or item is None:
                    return
            self._work(item)
