"""Counts what happens to frames, and reports it on /diagnostics."""

import itertools
import statistics
import time
from collections import deque
from typing import NamedTuple

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue

from irst_ros.results import Result, Status

BLIND_SECONDS = 1.0
SILENT_SECONDS = 5.0
WINDOW_SECONDS = 5.0
# It warns when more than a tenth of the latest frames have no bearings.
BEARING_FRAMES = 30


class _Processed(NamedTuple):
    finished: float
    latency: float
    work: float
    registration: float


class Health:
    def __init__(self) -> None:
        self.received = self.processed = self.skipped = self.lost = self.unusable = 0
        self.ignored = 0
        """Frames from a second camera."""
        self._error = ""
        self._status = Status.WARMING_UP
        self._recent: deque[_Processed] = deque(maxlen=1000)
        self._last_arrival = self._last_success = self._last_blind_message = time.monotonic()
        self._dropped_before = self._ignored_before = 0
        self._bearing_problems: deque[str] = deque(maxlen=BEARING_FRAMES)

    @property
    def is_silent(self) -> bool:
        return time.monotonic() - self._last_arrival > SILENT_SECONDS

    @property
    def is_stalled(self) -> bool:
        """No frame has been processed for a while, whether or not any arrived."""
        return time.monotonic() - self._last_success > self._timeout()

    def is_blind_message_due(self) -> bool:
        """True once a second while the node is stalled."""
        is_due = time.monotonic() - self._last_blind_message > 0.9 and self.is_stalled
        if is_due:
            self._last_blind_message = time.monotonic()
        return is_due

    def note_arrival(self) -> None:
        self._last_arrival = time.monotonic()

    def note_error(self, error: str) -> None:
        self._error = error
        self.unusable += 1

    def note_result(
        self, arrived: float, work: float, result: Result, bearing_problem: str
    ) -> None:
        """`work` is the seconds that both stages took, without the wait between them."""
        now = self._last_success = time.monotonic()
        self._recent.append(_Processed(now, now - arrived, work, result.registration_quality))
        self._status, self._error = result.status, ""
        self._bearing_problems.append(bearing_problem)
        self.processed += 1

    def report(self, name: str, topic: str, publishers: int, engine: str) -> DiagnosticStatus:
        now = time.monotonic()
        recent = [frame for frame in self._recent.copy() if now - frame.finished < WINDOW_SECONDS]
        rate = (len(recent) - 1) / (recent[-1].finished - recent[0].finished) if recent[1:] else 0
        _, latency, work, registration = map(
            statistics.median, zip(*recent or [_Processed(0, 0, 0, 0)], strict=True)
        )
        values = {
            "engine": engine,
            "rate_hz": f"{rate:.1f}",
            "latency_ms": f"{1000 * latency:.2f}",
            "processing_ms": f"{1000 * work:.2f}",
            "registration_quality": f"{registration:.2f}",
            "frames_received": self.received,
            "frames_processed": self.processed,
            "frames_skipped": self.skipped,
            "frames_unusable": self.unusable,
            "frames_lost_in_transport": self.lost,
            "frames_from_other_cameras": self.ignored,
        }
        level, message = self._level_and_message(publishers)
        pairs = [KeyValue(key=key, value=str(value)) for key, value in values.items()]
        return DiagnosticStatus(
            level=level, name=name, message=message, hardware_id=topic, values=pairs
        )

    def _timeout(self) -> float:
        """Seconds without a frame until the status is BLIND. It is longer for a slow camera."""
        latest = [frame.finished for frame in self._recent.copy()][-6:]
        usual = statistics.median([b - a for a, b in itertools.pairwise(latest)] or [0])
        return min(max(BLIND_SECONDS, 2.5 * usual), SILENT_SECONDS)

    def _level_and_message(self, publishers: int) -> tuple[bytes, str]:
        dropped = self.skipped + self.lost + self.unusable
        is_dropping, self._dropped_before = dropped > self._dropped_before, dropped
        is_shared, self._ignored_before = self.ignored > self._ignored_before, self.ignored
        if time.monotonic() - self._last_arrival > self._timeout():
            return DiagnosticStatus.ERROR, "no images"
        if self.is_stalled:
            return DiagnosticStatus.ERROR, f"no usable images: {self._error or 'still working'}"
        if is_shared or publishers > 1:
            return DiagnosticStatus.WARN, "several cameras share the topic"
        if self._status == Status.BLIND:
            return DiagnosticStatus.WARN, "the image is blank or frozen"
        problems = [problem for problem in self._bearing_problems.copy() if problem]
        if len(problems) > len(self._bearing_problems) / 10:
            return DiagnosticStatus.WARN, f"bearings are invalid: {problems[-1]}"
        if is_dropping:
            return DiagnosticStatus.WARN, "dropping frames"
        return DiagnosticStatus.OK, self._status.name.lower().replace("_", " ")
