"""When a track becomes an alert, and when it stops being one."""

import enum
import math
from dataclasses import dataclass, replace

from irst_ros.alerting.zone_map import Verdict, ZoneMap
from irst_ros.results import Result
from irst_ros.settings import Settings
from irst_ros.tracking.tracks import Track, TrackState

SPEED_SECONDS = 0.5
"""The velocity is averaged over about this long, so that jitter does not count as speed."""


class Change(enum.IntEnum):
    START = 0
    END = 1


@dataclass(frozen=True)
class Event:
    change: Change
    track: Track
    """The track when it was last measured. For an END, that is in an earlier frame."""
    zones: tuple[str, ...]
    """The `zones.include` that it was in when the alert started."""
    duration: float = 0.0
    """Seconds from the START until the track was last measured."""
    crop: bytes = b""
    """A JPEG of the target, which `views.monitor` adds."""


@dataclass
class _TrackRecord:
    seen: Track
    located: Track
    """`seen`, with its last known bearing and position, because tf can stop."""
    velocity: complex
    seconds: float = 0.0
    allowed_at: float = 0.0
    started_at: float | None = None
    zones: tuple[str, ...] = ()

    def see(self, track: Track) -> None:
        step = max(track.age - self.seen.age, 0)  # a younger track can take over the id
        self.seconds += step
        weight = -math.expm1(-step / SPEED_SECONDS)
        # While the track is young, this is the plain mean of its velocities.
        weight = max(weight, step / self.seconds) if step else 0
        self.velocity += weight * (complex(*track.velocity) - self.velocity)
        self.seen, before = track, self.located
        self.located = track
        if before.bearing and not track.bearing:
            self.located = replace(track, bearing=before.bearing, position=before.position)


class Alerts:
    """Applies `alerts.*` and `zones.*` to one camera's results.

        alerts = Alerts(settings)
        for frame, result in process_all(pipeline, frames):
            for event in alerts.update(result):
                print(frame.stamp, event.change.name, event.track.id)
        last_events = alerts.end_all()

    An alert starts in the first frame where its track is seen and meets every rule. It ends with
    the track, or after `alerts.hold_seconds` in an excluded place or class; the track
    can then start another. Each START gets exactly one END. Time is the tracks' own age.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings, self._zones = settings, ZoneMap(settings.zones)
        self._records: dict[int, _TrackRecord] = {}

    @property
    def active(self) -> set[int]:
        """The ids of the tracks that are alerts now."""
        return {key for key, record in self._records.items() if record.started_at is not None}

    def retune(self, settings: Settings) -> None:
        """The new rules hold from the next result on."""
        if settings.zones != self._settings.zones:
            self._zones = ZoneMap(settings.zones)
        self._settings = settings

    def update(self, result: Result) -> list[Event]:
        """Take the next frame's result. Most frames give no event."""
        lost = {track.id for track in result.tracks if track.state == TrackState.LOST}
        events = self._forget(self._records.keys() - ({t.id for t in result.tracks} - lost))
        seen = [self._see(track) for track in result.tracks if track.state == TrackState.CONFIRMED]
        verdicts = self._zones.check([record.located for record in seen])
        return events + [event for event in map(self._decide, seen, verdicts) if event]

    def end_all(self) -> list[Event]:
        """Ends all alerts. Call it after the last frame."""
        return self._forget(set(self._records))

    def _see(self, track: Track) -> _TrackRecord:
        if track.id not in self._records:
            self._records[track.id] = _TrackRecord(track, track, complex(*track.velocity))
        self._records[track.id].see(track)
        return self._records[track.id]

    def _decide(self, record: _TrackRecord, verdict: Verdict) -> Event | None:
        rules, track = self._settings.alerts, record.seen
        if not verdict.is_allowed or (rules.classes and track.kind not in rules.classes):
            is_over = record.seconds - record.allowed_at >= rules.hold_seconds
            return _end(record) if is_over else None
        record.allowed_at = record.seconds
        if (
            record.started_at is None
            and track.age >= rules.min_age
            and max(track.width, track.height) >= rules.min_size
            and abs(record.velocity) >= rules.min_speed
        ):
            record.started_at, record.zones = record.seconds, verdict.zones
            return Event(Change.START, track, verdict.zones)
        return None

    def _forget(self, ids: set[int]) -> list[Event]:
        return [event for key in sorted(ids) if (event := _end(self._records.pop(key)))]


def _end(record: _TrackRecord) -> Event | None:
    if record.started_at is None:
        return None
    duration, record.started_at = record.seconds - record.started_at, None
    return Event(Change.END, record.seen, record.zones, duration)
