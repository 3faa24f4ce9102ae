"""Keeps a few evenly spaced items of a series whose length is not known beforehand."""

from collections.abc import Callable
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Subsample(Generic[Item]):
    def __init__(self, limit: int) -> None:
        self.items: list[Item] = []
        self.offered = 0
        self._limit, self._stride = limit, 1

    def offer(self, make: Callable[[], Item]) -> None:
        """Calls `make` only if the item is due."""
        if self.offered % self._stride == 0:
            self.items.append(make())
            if len(self.items) > self._limit:
                self.items, self._stride = self.items[::2], 2 * self._stride
        self.offered += 1
