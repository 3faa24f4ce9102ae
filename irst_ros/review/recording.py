"""Runs one recording through the pipeline and the alert rules, and keeps its tracks."""

import contextlib
import math
from dataclasses import dataclass
from pathlib import Path

from irst_ros.alerting import Alerts, Change
from irst_ros.io.frame import Frame, Sequence
from irst_ros.io.sequences import ReadOptions, open_sequence
from irst_ros.io.timeline import Timeline
from irst_ros.pipeline import Pipeline
from irst_ros.results import Result
from irst_ros.review.history import History, Moment, Reviewed
from irst_ros.review.pictures import View
from irst_ros.running import ProgressHook, process_all
from irst_ros.settings import Settings
from irst_ros.tracking.tracks import TrackState

SCENE_SECONDS = 0.2
"""Tracks that begin within this time share an image."""


@dataclass(frozen=True)
class Scene:
    frame: int
    width: int
    height: int
    picture: bytes


@dataclass(frozen=True)
class Recording:
    path: Path
    frames: int
    seconds: float
    tracks: list[Reviewed]
    """The tracks that were ever reported, in order of their start."""
    scenes: list[Scene]


def review_recording(
    options: ReadOptions, settings: Settings, path: Path, progress: ProgressHook
) -> Recording:
    sequence = open_sequence(path, options.fps, options.topic, settings.camera)
    collector = Collector(sequence, settings)
    with contextlib.closing(process_all(Pipeline(settings), sequence)) as results:
        for frame, result in progress(results, sequence.length):
            collector.add(frame, result)
    return collector.recording()


class Collector:
    def __init__(self, sequence: Sequence, settings: Settings) -> None:
        self._path, self._settings = sequence.path, settings
        self._positions = {number: k for k, number in enumerate(sequence.numbers)}
        self._alerts, self._timeline = Alerts(settings), Timeline()
        self._histories: dict[int, History] = {}
        self._scenes: list[Scene] = []
        self._frames, self._seconds, self._scene_seconds = 0, 0.0, -math.inf

    def add(self, frame: Frame, result: Result) -> None:
        self._frames, self._seconds = self._frames + 1, self._timeline.place(frame.stamp)
        position = self._positions.get(frame.number, frame.number)
        moment, view = Moment(frame.number, position, self._seconds, frame.stamp), View(frame.image)
        for track in result.tracks:
            if track.state == TrackState.LOST:
                self._end(track.id)
                continue
            if (history := self._histories.get(track.id)) is None:
                history = self._histories[track.id] = History()
            history.add(track, moment, view)
            if history.detections and history.scene is None:
                history.scene = self._scene_for(frame, view)
        for event in self._alerts.update(result):
            if event.change == Change.START:
                self._histories[event.track.id].alert = True
                self._histories[event.track.id].zones.update(event.zones)

    def recording(self) -> Recording:
        tracks = [h.reviewed(self._settings) for h in self._histories.values() if h.detections]
        tracks.sort(key=lambda track: (track.summary.first.position, track.summary.track_id))
        seconds = self._seconds + self._timeline.usual_interval
        return Recording(self._path, self._frames, seconds, tracks, self._scenes)

    def _end(self, track_id: int) -> None:
        if (history := self._histories.get(track_id)) and history.detections:
            history.end_visit()
        else:
            self._histories.pop(track_id, None)

    def _scene_for(self, frame: Frame, view: View) -> int:
        if self._seconds - self._scene_seconds >= SCENE_SECONDS:
            height, width = frame.image.shape[:2]
            self._scenes.append(Scene(frame.number, width, height, view.scene()))
            self._scene_seconds = self._seconds
        return len(self._scenes) - 1
