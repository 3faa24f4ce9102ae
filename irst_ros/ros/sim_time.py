"""Throttles /clock. rclpy would run Python for each of a simulator's 1000 messages a second."""

import time
from typing import Any

from rclpy.callback_groups import CallbackGroup

PAUSE_SECONDS = 0.1


class ThrottledGroup(CallbackGroup):
    """The executor skips its subscription for a while after each message.

    The clock's queue holds only the newest message, and the node's clock only timestamps reports.
    """

    def __init__(self) -> None:
        super().__init__()
        self._due = 0.0

    def can_execute(self, entity: Any) -> bool:
        return time.monotonic() >= self._due

    def beginning_execution(self, entity: Any) -> bool:
        return True

    def ending_execution(self, entity: Any) -> None:
        self._due = time.monotonic() + PAUSE_SECONDS
