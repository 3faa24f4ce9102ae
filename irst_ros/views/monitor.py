"""The operator's outputs, for both the node and `irst detect`: alerts and the overlay."""

from dataclasses import replace

from irst_ros.alerting import Alerts, Event
from irst_ros.arrays import Array
from irst_ros.imaging.intensity import to_intensity
from irst_ros.io.frame import Frame
from irst_ros.results import Result
from irst_ros.settings import Settings
from irst_ros.tracking.tracks import TrackState
from irst_ros.views.crops import jpeg, magnified
from irst_ros.views.overlay import Mark, Overlay
from irst_ros.views.zones import ZoneOutlines

CROP, MIN_CROP_SOURCE = 96, 31


class Monitor:
    def __init__(self, settings: Settings) -> None:
        self._alerts, self._outlines = Alerts(settings), ZoneOutlines(settings)
        self._overlay = Overlay()
        self._last_seen_in: dict[int, Array] = {}

    def retune(self, settings: Settings) -> None:
        self._alerts.retune(settings)
        self._outlines = ZoneOutlines(settings)

    def update(self, image: Array, result: Result) -> list[Event]:
        """Returns the frame's events, with crops.

        It keeps the image, so do not modify that afterwards.
        """
        self._last_seen_in |= {
            t.id: image for t in result.tracks if t.state == TrackState.CONFIRMED
        }
        return self._with_crops(self._alerts.update(result))

    def end_all(self) -> list[Event]:
        return self._with_crops(self._alerts.end_all())

    def overlay(self, frame: Frame, result: Result, number: int | None) -> Array:
        """Call it after `update`, for the same frame."""
        active = self._alerts.active
        marks = [Mark.of(track)._replace(is_alert=track.id in active) for track in result.tracks]
        outlines = self._outlines.of(frame, result)
        return self._overlay.draw(frame.image, marks, frame.stamp, number, outlines)

    def _with_crops(self, events: list[Event]) -> list[Event]:
        images = self._last_seen_in
        self._last_seen_in = {key: images[key] for key in self._alerts.active}
        cropped, source = [], None
        for event in events:
            track = event.track
            if images[track.id] is not source:  # a swarm's events share one frame
                grey = to_intensity(source := images[track.id])
            size = max(track.width, track.height)
            crop = magnified(grey, track.x, track.y, size, MIN_CROP_SOURCE, CROP)
            cropped.append(replace(event, crop=jpeg(crop)))
        return cropped
