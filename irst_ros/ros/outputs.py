"""Everything that the node publishes about a frame."""

import functools
import importlib
from collections.abc import Callable
from typing import Any

from cv_bridge import CvBridge
from rclpy.lifecycle import LifecycleNode
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Header
from vision_msgs.msg import Detection2DArray
from visualization_msgs.msg import MarkerArray

from irst_ros.arrays import Array
from irst_ros.io.frame import Frame
from irst_ros.io.result_messages import ResultMessages
from irst_ros.locating.headers import camera_frame, optical_to_camera
from irst_ros.locating.poses import Pose
from irst_ros.msg import TrackArray
from irst_ros.results import Result, Status
from irst_ros.ros.events import Events
from irst_ros.ros.markers import ground_markers, ray_markers
from irst_ros.settings import Settings
from irst_ros.tracking.tracks import Track
from irst_ros.views.crops import jpeg
from irst_ros.views.maps import attention_view, heatmap_view
from irst_ros.views.monitor import Monitor

TOPICS = {
    "detections": (Detection2DArray, 10),
    "tracks": (TrackArray, 10),
    "locked": (TrackArray, 10),
    "markers": (MarkerArray, 1),
    "debug/heatmap": (Image, 1),
    "debug/attention": (Image, 1),
    "debug/overlay": (Image, 1),
    "debug/overlay/compressed": (CompressedImage, 1),
}
JPEG_FORMAT = "bgr8; jpeg compressed bgr8"  # as image_transport names it


class Outputs:
    def __init__(self, node: LifecycleNode, settings: Settings) -> None:
        self._node, self._settings = node, settings.camera
        topics = dict(TOPICS)
        if settings.describes_targets:
            topics["targets"] = _message_type("irst_ros/msg/TargetArray"), 10
        self._publishers = {
            name: node.create_lifecycle_publisher(kind, f"~/{name}", depth)
            for name, (kind, depth) in topics.items()
        }
        self._messages = ResultMessages(_message_type, settings.camera)
        self._bridge, self._monitor = CvBridge(), Monitor(settings)
        self.events = Events(node, self._monitor, self._messages)

    def retune(self, settings: Settings) -> None:
        self._monitor.retune(settings)

    def close(self) -> None:
        self.events.close()
        for publisher in self._publishers.values():
            self._node.destroy_lifecycle_publisher(publisher)

    def publish_results(self, header: Header, result: Result) -> None:
        self._publish("detections", lambda: self._messages.detections(header, result.detections))
        if "targets" in self._publishers:
            self._publish("targets", lambda: self._messages.targets(header, result.tracks))
        self._publish_tracks(header, result.tracks, result.status, result.shape)

    def publish_blind(self) -> None:
        header = Header(stamp=self._node.get_clock().now().to_msg())
        self._publish_tracks(header, [], Status.BLIND, ())

    def publish_views(self, header: Header, frame: Frame, result: Result) -> None:
        def image(pixels: Array) -> Image:
            return self._bridge.cv2_to_imgmsg(pixels, "bgr8", header)

        overlay = functools.cache(lambda: self._monitor.overlay(frame, result, None))
        self._publish("debug/heatmap", lambda: image(heatmap_view(result)))
        self._publish("debug/attention", lambda: image(attention_view(result)))
        self._publish("debug/overlay", lambda: image(overlay()))
        self._publish(
            "debug/overlay/compressed",
            lambda: CompressedImage(header=header, format=JPEG_FORMAT, data=jpeg(overlay())),
        )
        self._publish("markers", lambda: self._markers(header, result, frame.pose))

    def _publish_tracks(
        self, header: Header, tracks: list[Track], status: Status, shape: tuple[int, ...]
    ) -> None:
        locked = [track for track in tracks if track.locked]
        self._publish("locked", lambda: self._messages.tracks(header, locked, status, shape))
        self._publish("tracks", lambda: self._messages.tracks(header, tracks, status, shape))

    def _publish(self, topic: str, build: Callable[[], Any]) -> None:
        """A message is built only while its topic has a subscriber."""
        if (publisher := self._publishers[topic]).get_subscription_count():
            publisher.publish(build())

    def _markers(self, header: Header, result: Result, pose: Pose | None) -> MarkerArray:
        # Rays start at the camera, so they are drawn in its own frame.
        to_camera = optical_to_camera(header, self._settings)
        if pose is not None:
            to_camera = to_camera @ pose.rotation.T
        rays = [
            (t.id, t.state, to_camera @ t.bearing.direction) for t in result.tracks if t.bearing
        ]
        in_camera = Header(stamp=header.stamp, frame_id=camera_frame(header, self._settings))
        on_ground = Header(stamp=header.stamp, frame_id=self._settings.fixed_frame)
        markers = ray_markers(in_camera, rays)
        markers.markers.extend(ground_markers(on_ground, result.tracks, result.places))
        return markers


@functools.cache
def _message_type(name: str) -> Any:
    package, _, kind = name.split("/")
    return getattr(importlib.import_module(f"{package}.msg"), kind)
