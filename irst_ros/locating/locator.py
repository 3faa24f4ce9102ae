"""Gives each image its camera model and its pose, in the node and in bags alike."""

import contextlib
import logging
import math
import time
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from irst_ros.arrays import Array
from irst_ros.errors import InputError
from irst_ros.locating.calibration import camera_of, is_rectified
from irst_ros.locating.camera import CameraModel
from irst_ros.locating.earth import Anchor, Anchoring, is_valid
from irst_ros.locating.headers import camera_frame, camera_name, nanoseconds, optical_to_camera
from irst_ros.locating.poses import Pose, Transforms, pose_at
from irst_ros.settings import CameraSettings

logger = logging.getLogger(__name__)

REPEAT_SECONDS = 10.0
KEPT_FIXES = 30
MAX_LEVER_ARM = 5.0
"""Metres from the camera to the antenna."""


class Viewpoint(NamedTuple):
    camera: CameraModel | None
    pose: Pose | None
    """The optical frame's pose in the fixed frame."""
    problem: str
    """Why the camera model or the pose is missing, if the user has configured it."""


class Locator:
    """With a bad CameraInfo or tf, the image is still used, without bearings."""

    def __init__(self, settings: CameraSettings, base_topic: str) -> None:
        self._settings, self._is_rectified = settings, is_rectified(base_topic, settings)
        self._warned: dict[str, float] = {}
        self._anchoring, self._used_fix = Anchoring(), None

    def locate(
        self, header: Any, infos: Iterable[Any], transforms: Transforms, fixes: Iterable[Any] = ()
    ) -> Viewpoint:
        """`header` is the image's. `infos` and `fixes` are the CameraInfo and NavSatFix near it."""
        camera, pose, problem = None, None, ""
        try:
            camera = self._camera(header, infos)
        except InputError as error:
            problem = self._warn("ignoring CameraInfo", error, REPEAT_SECONDS)
        try:
            pose = self._pose(header, transforms) if self._settings.fixed_frame else None
        except InputError as error:
            problem = self._warn("bearings are invalid", error, REPEAT_SECONDS)
        try:
            pose = pose and replace(pose, anchor=self._anchor(header, fixes, transforms))
        except InputError as error:
            self._warn("no latitudes and longitudes", error, REPEAT_SECONDS)
        return Viewpoint(camera, pose, problem)

    def _anchor(self, header: Any, fixes: Iterable[Any], transforms: Transforms) -> Anchor | None:
        """The fixed frame does not move, so the last fix stays valid until a new one arrives."""
        now = nanoseconds(header.stamp)
        fix = min(
            filter(is_valid, fixes),
            key=lambda f: abs(nanoseconds(f.header.stamp) - now),
            default=None,
        )
        if fix is not None and fix is not self._used_fix:
            try:
                self._anchoring.add(fix, self._receiver(fix, header, transforms))
                self._used_fix = fix
            except InputError:
                if self._anchoring.anchor() is None:
                    raise
        return self._anchoring.anchor()

    def _receiver(self, fix: Any, header: Any, transforms: Transforms) -> Array:
        """The antenna's position, or the camera's if the antenna is not in tf."""
        fixed_frame, time = self._settings.fixed_frame.lstrip("/"), nanoseconds(fix.header.stamp)
        frame = camera_frame(header, self._settings)
        with contextlib.suppress(InputError):
            # Some drivers name the world's frame here, which does not travel with the camera.
            antenna = fix.header.frame_id.lstrip("/") or frame
            if np.linalg.norm(transforms.lookup(frame, antenna, 0)[1][:3, 3]) < MAX_LEVER_ARM:
                frame = antenna
        return np.asarray(pose_at(transforms, fixed_frame, frame, time).position)

    def _camera(self, header: Any, infos: Iterable[Any]) -> CameraModel | None:
        def distance(info: Any) -> tuple[bool, int]:
            """Prefer the same camera, and then the nearest time, because a zoom lens changes."""
            apart = abs(nanoseconds(info.header.stamp) - nanoseconds(header.stamp))
            return camera_name(info.header) != camera_name(header), apart

        if (info := min(infos, key=distance, default=None)) is None:
            return None
        camera = camera_of(info, self._is_rectified)
        if camera is None and not self._settings.field_of_view:
            advice = "set camera.field_of_view to get bearings"
            self._warn("the camera is not calibrated", advice, math.inf)
        return camera

    def _pose(self, header: Any, transforms: Transforms) -> Pose:
        if not (frame := camera_frame(header, self._settings)):
            raise InputError("the images have no frame_id; set camera.frame")
        fixed_frame = self._settings.fixed_frame.lstrip("/")
        pose = pose_at(transforms, fixed_frame, frame, nanoseconds(header.stamp))
        return replace(pose, rotation=pose.rotation @ optical_to_camera(header, self._settings))

    def _warn(self, kind: str, cause: object, pause: float) -> str:
        if kind not in self._warned or time.monotonic() - self._warned[kind] > pause:
            self._warned[kind] = time.monotonic()
            logger.warning("%s: %s", kind, cause)
        return str(cause)
