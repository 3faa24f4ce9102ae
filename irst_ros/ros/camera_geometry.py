"""Each image's calibration and rotation, from what has already arrived. It never waits."""

import threading
from typing import Any

import message_filters
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from rclpy.time import Time
from sensor_msgs.msg import CameraInfo
from tf2_ros import Buffer, TransformException, TransformListener
from tf_transformations import quaternion_matrix

from irst_ros.arrays import Array
from irst_ros.errors import InputError
from irst_ros.imaging.camera import OPTICAL_TO_BODY, CameraModel
from irst_ros.io.image_messages import camera_frame, camera_of, nanoseconds
from irst_ros.io.topics import camera_info_topic
from irst_ros.settings import CameraSettings

CACHED_INFOS = 30
BAG_LOOP_NANOSECONDS = 10**9


class CameraGeometry:
    def __init__(self, node: Node, settings: CameraSettings) -> None:
        self._node, self._settings = node, settings
        self._lock = threading.Lock()
        self._infos = _new_cache()
        self._latest_info = self._latest_image = 0
        topic = node.resolve_topic_name("camera_info")
        if topic == node.resolve_topic_name("camera_info", only_expand=True):  # not remapped
            topic = camera_info_topic(node.resolve_topic_name("image"))
        self._subscription = node.create_subscription(
            CameraInfo, topic, self._on_info, qos_profile_sensor_data
        )
        self._buffer = Buffer()
        # /tf is busy on most robots, so it is heard only when it is needed.
        self._listener = TransformListener(self._buffer, node) if settings.fixed_frame else None

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)
        if self._listener is not None:
            self._listener.unregister()

    def camera(self, header: Any) -> CameraModel | None:
        """From the CameraInfo nearest in time, as a zoom lens needs."""
        stamp = Time.from_msg(header.stamp)
        with self._lock:
            either = (self._infos.getElemBeforeTime(stamp), self._infos.getElemAfterTime(stamp))
        near = [info for info in either if info is not None]
        if not near:
            return None
        try:
            camera = camera_of(
                min(near, key=lambda i: abs(nanoseconds(i.header.stamp) - stamp.nanoseconds))
            )
        except InputError as error:
            self._node.get_logger().warning(
                f"ignoring CameraInfo: {error}", throttle_duration_sec=30
            )
            return None
        if camera is None and not self._settings.field_of_view:
            advice = "the camera is not calibrated; set camera.field_of_view to get bearings"
            self._node.get_logger().warning(advice, once=True)
        return camera

    def rotation(self, header: Any) -> Array | None:
        """From the optical frame to the fixed frame, at the image's stamp."""
        if self._listener is None:
            return None
        stamp = Time.from_msg(header.stamp)
        # After a bag loops, Humble's buffer would refuse every transform as old.
        if 0 < stamp.nanoseconds < self._latest_image - BAG_LOOP_NANOSECONDS:
            self._buffer.clear()
        self._latest_image = stamp.nanoseconds
        frame = camera_frame(header, self._settings)
        try:
            found = self._buffer.lookup_transform(self._settings.fixed_frame, frame, stamp)
        except TransformException as error:
            cause = error if frame else "the images have no frame_id; set camera.frame"
            self._node.get_logger().warning(
                f"bearings are invalid: {cause}", throttle_duration_sec=10
            )
            return None
        q = found.transform.rotation
        rotation = quaternion_matrix([q.x, q.y, q.z, q.w])[:3, :3]
        return rotation if self._settings.frame_is_optical else rotation @ OPTICAL_TO_BODY

    def _on_info(self, info: CameraInfo) -> None:
        time = nanoseconds(info.header.stamp)
        with self._lock:
            if time < self._latest_info:  # the cache assumes that stamps rise
                self._infos = _new_cache()
            self._latest_info = time
            self._infos.add(info)


def _new_cache() -> Any:
    # Not a synchroniser, which would hold images back for a CameraInfo that never comes.
    return message_filters.Cache(message_filters.SimpleFilter(), CACHED_INFOS)
