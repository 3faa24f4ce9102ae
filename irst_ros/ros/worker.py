"""A two-stage worker that always takes the newest frame, so that no queue builds up."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

Item = TypeVar("Item")
Prepared = TypeVar("Prepared")


class NewestWorker(Generic[Item, Prepared]):
    """While one item is in `finish`, the next is in `prepare`. Neither may raise.

    Items are skipped only before `prepare`. Whatever that returns, except None, is finished.
    """

    def __init__(
        self, prepare: Callable[[Item], Prepared | None], finish: Callable[[Prepared], None]
    ) -> None:
        self._prepare, self._finish = prepare, finish
        self._waiting: Item | None = None
        self._is_preparing = self._is_finishing = self._is_stopping = False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._run, name="irst prepare", daemon=True)
        self._thread.start()

    def offer(self, item: Item) -> bool:
        """Returns whether this displaced an item that was still waiting."""
        with self._changed:
            displaced, self._waiting = self._waiting is not None, item
            self._changed.notify_all()
        return displaced

    def wait_until_idle(self) -> None:
        """Both stages then stay idle until the next `offer`."""
        with self._changed:
            self._changed.wait_for(
                lambda: self._waiting is None and not (self._is_preparing or self._is_finishing)
            )

    def stop(self) -> None:
        """Wait for the items in progress, and drop the one that waits."""
        with self._changed:
            self._is_stopping = True
            self._changed.notify_all()
        self._thread.join()

    def _run(self) -> None:
        with ThreadPoolExecutor(1, "irst finish") as second_thread:
            while (item := self._take()) is not None:
                if (prepared := self._prepare(item)) is not None:
                    with self._changed:
                        self._changed.wait_for(lambda: not self._is_finishing)
                        self._is_finishing = True
                    second_thread.submit(self._finish, prepared).add_done_callback(self._finished)

    def _take(self) -> Item | None:
        """None once it is stopped."""
        with self._changed:
            self._is_preparing = False
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._is_stopping or self._waiting is not None)
            item, self._waiting, self._is_preparing = self._waiting, None, True
            return None if self._is_stopping else item

    def _finished(self, _: object) -> None:
        with self._changed:
            self._is_finishing = False
            self._changed.notify_all()
