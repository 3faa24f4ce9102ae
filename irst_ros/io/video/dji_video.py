"""A video whose frames have poses, from the .SRT file beside it."""

import logging
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from irst_ros.io.frame import Frame
from irst_ros.io.video.dji_srt import Telemetry
from irst_ros.io.video.file import Video
from irst_ros.locating.camera import CameraModel

logger = logging.getLogger(__name__)


class DjiVideo(Video):
    def __init__(self, path: Path, fps: float | None, srt: Path, field_of_view: float) -> None:
        super().__init__(path, fps)
        self.files.append(srt)
        self._srt, self._telemetry, self._field_of_view = srt, Telemetry(srt), field_of_view
        # Cues follow the video's own clock, whatever rate the user gives.
        self._cue_seconds = fps / Video(path).fps if fps else 1.0

    def __iter__(self) -> Iterator[Frame]:
        has_warned = False
        for frame in super().__iter__():
            seconds = frame.stamp * self._cue_seconds
            if (pose := self._telemetry.pose(seconds)) is None and not has_warned:
                logger.warning("%s has no pose for some frames, from %.1f s", self._srt, seconds)
                has_warned = True
            camera = self._zoomed(frame, seconds)
            yield replace(frame, pose=pose, camera=camera, has_telemetry=True)

    def _zoomed(self, frame: Frame, seconds: float) -> CameraModel | None:
        if (zoom := self._telemetry.zoom(seconds)) == 1 or not self._field_of_view:
            return None
        half = math.atan(math.tan(math.radians(self._field_of_view) / 2) / zoom)
        height, width = frame.image.shape[:2]
        return CameraModel.from_field_of_view(2 * math.degrees(half), width, height)
