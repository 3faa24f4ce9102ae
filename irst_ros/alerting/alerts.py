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
    """As it was last seen, which for an END is in an earlier frame."""
    zones: tuple[str, ...]
    """The including zones that it was in when the alert started."""
    duration: float = 0.0
    """Seconds from the START until the track was last seen."""
    crop: bytes = b""
    """A JPEG of the target, which `views.watch` adds."""


@dataclass
class _Watched:
    seen: Track
    placed: Track
    """`seen`, with the latest bearing and position that it had: tf can drop out."""
    velocity: complex
    seconds: float = 0.0
    wanted_at: float = 0.0
    started_at: float | None = None
    zones: tuple[str, ...] = ()

    def see(self, track: Track) -> None:
        step = max(track.age - self.seen.age, 0)  # a younger track can take over the id
        self.seconds += step
        share = -math.expm1(-step / SPEED_SECONDS)
        # While the track is young, this is the plain mean of its velocities.
        share = max(share, step / self.seconds) if step else 0
        self.velocity += share * (complex(*track.velocity) - self.velocity)
        self.seen, before = track, self.placed
        self.placed = track
        if before.bearing and not track.bearing:
            self.placed = replace(track, bearing=before.bearing, position=before.position)


class Alerts:
    """Applies `alerts.*` and `zones.*` to one camera's results.

        alerts = Alerts(settings)
        for frame, result in process_all(pipeline, frames):
            for event in alerts.update(result):
                print(frame.stamp, event.change.name, event.track.id)
        last_events = alerts.end_all()

    An alert starts in the first frame where its track is seen and meets every rule. It ends with
    the track, or after `alerts.hold_seconds` in a place or a class that is not wanted; the track
    can then start another. Each START gets exactly one END. Time is the tracks' own age.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings, self._zones = settings, ZoneMap(settings.zones)
        self._watched: dict[int, _Watched] = {}

    @property
    def active(self) -> set[int]:
        """The ids of the tracks that are alerts now."""
        return {key for key, watched in self._watched.items() if watched.started_at is not None}

    def retune(self, settings: Settings) -> None:
        """The new rules hold from the next result on."""
        if settings.zones != self._settings.zones:
            self._zones = ZoneMap(settings.zones)
        self._settings = settings

    def update(self, result: Result) -> list[Event]:
        """Take the next frame's result. Most frames give no event."""
        lost = {track.id for track in result.tracks if track.state == TrackState.LOST}
        events = self._forget(self._watched.keys() - ({t.id for t in result.tracks} - lost))
        seen = [self._see(track) for track in result.tracks if track.state == TrackState.CONFIRMED]
        verdicts = self._zones.judge([watched.placed for watched in seen])
        return events + [event for event in map(self._decide, seen, verdicts) if event]

    def end_all(self) -> list[Event]:
        """For when no more frames come."""
        return self._forget(set(self._watched))

    def _see(self, track: Track) -> _Watched:
        if track.id not in self._watched:
            self._watched[track.id] = _Watched(track, track, complex(*track.velocity))
        self._watched[track.id].see(track)
        return self._watched[track.id]

    def _decide(self, watched: _Watched, verdict: Verdict) -> Event | None:
        rules, track = self._settings.alerts, watched.seen
        if not verdict.is_allowed or (rules.classes and track.kind not in rules.classes):
            is_over = watched.seconds - watched.wanted_at >= rules.hold_seconds
            return _end(watched) if is_over else None
        watched.wanted_at = watched.seconds
        if (
            watched.started_at is None
            and track.age >= rules.least_age
            and max(track.width, track.height) >= rules.least_size
            and abs(watched.velocity) >= rules.least_speed
        ):
            watched.started_at, watched.zones = watched.seconds, verdict.zones
            return Event(Change.START, track, verdict.zones)
        return None

    def _forget(self, ids: set[int]) -> list[Event]:
        return [event for key in sorted(ids) if (event := _end(self._watched.pop(key)))]


def _end(watched: _Watched) -> Event | None:
    if watched.started_at is None:
        return None
    duration, watched.started_at = watched.seconds - watched.started_at, None
    return Event(Change.END, watched.seen, watched.zones, duration)
