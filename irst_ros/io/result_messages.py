"""Results as message fields, for both the node and the bag writer."""

import copy
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from irst_ros.alerting import Event
from irst_ros.arrays import Array
from irst_ros.locating.headers import camera_frame, optical_to_camera
from irst_ros.locating.results import Bearing, Position
from irst_ros.results import Status
from irst_ros.settings import CameraSettings
from irst_ros.tracking.report import is_reported
from irst_ros.tracking.tracks import Detection, Track

NO_BEARING = Bearing(np.zeros(3), 0.0, 0.0, np.zeros((2, 2)), 0.0, 0.0)
UNKNOWN_ANGLE = math.pi**2 / 3
"""The variance of a uniformly distributed angle."""
NO_POSITION = Position(np.full(3, math.nan), np.full((3, 3), math.nan))


class ResultMessages:
    """Every number is cast, because rclpy corrupts a float32 or an int in a float64 field."""

    def __init__(self, types: Callable[[str], Any], settings: CameraSettings) -> None:
        """`types` gives the class for a name such as `std_msgs/msg/Header`."""
        self._types, self._settings = types, settings

    def detections(self, header: Any, detections: list[Detection]) -> Any:
        found = [self._detection(header, detection) for detection in detections]
        return self._make("vision_msgs", "Detection2DArray", header=header, detections=found)

    def tracks(
        self,
        header: Any,
        tracks: list[Track],
        status: Status,
        shape: tuple[int, ...],
    ) -> Any:
        bearing_frame, axes = self._bearing_axes(header)
        return self._make(
            "irst_ros",
            "TrackArray",
            header=header,
            status=int(status),
            bearing_frame=bearing_frame,
            tracks=[self._track(track, shape, axes) for track in tracks],
        )

    def targets(self, header: Any, tracks: list[Track]) -> Any:
        return self._make(
            "irst_ros",
            "TargetArray",
            header=header,
            position_frame=self._settings.fixed_frame,
            targets=[self._target(track) for track in tracks if is_reported(track)],
        )

    def event(self, header: Any, event: Event, shape: tuple[int, ...], crop: Any) -> Any:
        """`crop` is a CompressedImage, whose bytes rclpy and rosbags want in different types."""
        bearing_frame, axes = self._bearing_axes(header)
        return self._make(
            "irst_ros",
            "Event",
            header=header,
            change=int(event.change),
            class_id=event.track.kind,
            zones=list(event.zones),
            duration=float(event.duration),
            track=self._track(event.track, shape, axes),
            bearing_frame=bearing_frame,
            target=self._target(event.track),
            position_frame=self._settings.fixed_frame,
            crop=crop,
        )

    def _bearing_axes(self, header: Any) -> tuple[str, Array]:
        if self._settings.fixed_frame:
            return self._settings.fixed_frame, np.eye(3)
        return camera_frame(header, self._settings), optical_to_camera(header, self._settings)

    def _target(self, track: Track) -> Any:
        position = track.position or NO_POSITION
        numbers = dict(
            zip(("latitude", "longitude"), position.degrees or (None, None), strict=True)
        )
        numbers |= {"intensity": track.intensity, "temperature": track.temperature}
        return self._make(
            "irst_ros",
            "Target",
            id=track.id,
            class_id=track.kind,
            position=self._point(position.point),
            covariance=position.covariance.ravel(),
            **{name: math.nan if v is None else float(v) for name, v in numbers.items()},
        )

    def _point(self, point: Array) -> Any:
        x, y, z = map(float, point)
        return self._make("geometry_msgs", "Point", x=x, y=y, z=z)

    def _detection(self, header: Any, found: Detection) -> Any:
        make, point, covariance = self._make, np.zeros(3), np.zeros((6, 6))
        if found.position is not None:
            point, covariance[:3, :3] = found.position.point, found.position.covariance
            covariance[3:, 3:] = UNKNOWN_ANGLE * np.eye(3)
            # vision_msgs gives a pose in the frame of its detection's own header.
            header = copy.copy(header)
            header.frame_id = self._settings.fixed_frame
        pose = make(
            "geometry_msgs",
            "Pose",
            position=self._point(point),
            orientation=make("geometry_msgs", "Quaternion", x=0.0, y=0.0, z=0.0, w=1.0),
        )
        result = make(
            "vision_msgs",
            "ObjectHypothesisWithPose",
            hypothesis=make(
                "vision_msgs", "ObjectHypothesis", class_id=found.kind, score=float(found.score)
            ),
            pose=make(
                "geometry_msgs", "PoseWithCovariance", pose=pose, covariance=covariance.ravel()
            ),
        )
        position = make("vision_msgs", "Point2D", x=float(found.x), y=float(found.y))
        box = make(
            "vision_msgs",
            "BoundingBox2D",
            center=make("vision_msgs", "Pose2D", position=position, theta=0.0),
            size_x=float(found.width),
            size_y=float(found.height),
        )
        fields = {"header": header, "results": [result], "bbox": box, "id": str(found.track_id)}
        return make("vision_msgs", "Detection2D", **fields)

    def _track(self, track: Track, shape: tuple[int, ...], axes: Array) -> Any:
        copied = ("age", "x", "y", "width", "height", "score", "signal_to_clutter")
        return self._make(
            "irst_ros",
            "Track",
            id=track.id,
            state=int(track.state),
            locked=track.locked,
            velocity_x=float(track.velocity[0]),
            velocity_y=float(track.velocity[1]),
            covariance=track.covariance.ravel(),
            roi=self._roi(*track.roi, shape),
            bearing=self._bearing(track.bearing, axes),
            **{name: float(getattr(track, name)) for name in copied},
        )

    def _roi(self, x: float, y: float, side: float, shape: tuple[int, ...]) -> Any:
        left, right, top, bottom = (
            min(max(math.ceil(centre + edge * side), 0), limit)
            for centre, limit in ((x, shape[1]), (y, shape[0]))
            for edge in (-0.5, 0.5)
        )
        box = {"x_offset": left, "y_offset": top, "width": right - left, "height": bottom - top}
        return self._make("sensor_msgs", "RegionOfInterest", do_rectify=False, **box)

    def _bearing(self, given: Bearing | None, axes: Array) -> Any:
        bearing = given or NO_BEARING
        x, y, z = (axes @ bearing.direction).tolist()
        angles = ("azimuth", "elevation", "azimuth_rate", "elevation_rate")
        return self._make(
            "irst_ros",
            "Bearing",
            valid=given is not None,
            direction=self._make("geometry_msgs", "Vector3", x=x, y=y, z=z),
            covariance=bearing.covariance.ravel(),
            **{name: float(getattr(bearing, name)) for name in angles},
        )

    def _make(self, package: str, name: str, /, **fields: Any) -> Any:
        return self._types(f"{package}/msg/{name}")(**fields)
