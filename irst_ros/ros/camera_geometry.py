"""Receives CameraInfo, tf and NavSatFix. An image uses what has arrived, and never waits."""

import threading
from collections import deque
from typing import Any

import message_filters
from rclpy.clock import ClockType
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from rclpy.time import Time
from sensor_msgs.msg import CameraInfo, NavSatFix

from irst_ros.io.topics import base_topic, camera_info_topic
from irst_ros.locating.headers import camera_name, nanoseconds
from irst_ros.locating.locator import KEPT_FIXES, Locator, Viewpoint
from irst_ros.ros.transforms import LiveTransforms
from irst_ros.settings import CameraSettings

CACHED_INFOS = 30
BAG_LOOP_NANOSECONDS = 10**9


class CameraGeometry:
    def __init__(self, node: Node, settings: CameraSettings) -> None:
        self._node = node
        image_topic = node.resolve_topic_name("image")
        self._locator = Locator(settings, base_topic(image_topic))
        self._lock = threading.Lock()
        self._infos: dict[str, tuple[int, Any]] = {}
        """By camera: the latest timestamp, and a cache."""
        self._latest_image = 0
        topic = node.resolve_topic_name("camera_info")
        if topic == node.resolve_topic_name("camera_info", only_expand=True):  # not remapped
            topic = camera_info_topic(image_topic)
        self._subscriptions = [
            node.create_subscription(CameraInfo, topic, self._on_info, qos_profile_sensor_data)
        ]
        # /tf is busy on most robots, so it is subscribed to only when it is needed.
        self._needs_tf = bool(settings.fixed_frame)
        self._transforms = LiveTransforms(node, self._needs_tf)
        self._fixes: deque[NavSatFix] = deque(maxlen=KEPT_FIXES)
        if self._needs_tf:
            self._subscriptions.append(
                node.create_subscription(
                    NavSatFix, settings.fix_topic or "fix", self._on_fix, qos_profile_sensor_data
                )
            )

    def close(self) -> None:
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)
        self._transforms.close()

    def note_arrival(self, header: Any) -> None:
        """Call it in the executor's thread, because it may replace subscriptions."""
        time = nanoseconds(header.stamp)
        # After a bag loops, tf2 would refuse every transform as old. Buffer.clear() does not help:
        # from Lyrical on it drops the static transforms too, and only a new listener gets them.
        if 0 < time < self._latest_image - BAG_LOOP_NANOSECONDS:
            self._transforms.close()
            self._transforms = LiveTransforms(self._node, self._needs_tf)
        self._latest_image = time or self._latest_image

    def viewpoint(self, header: Any) -> Viewpoint:
        stamp = Time(nanoseconds=max(nanoseconds(header.stamp), 0), clock_type=ClockType.ROS_TIME)
        with self._lock:
            around = [
                info
                for _, cache in self._infos.values()
                for info in (cache.getElemBeforeTime(stamp), cache.getElemAfterTime(stamp))
                if info is not None
            ]
            fixes = list(self._fixes)
        return self._locator.locate(header, around, self._transforms, fixes)

    def _on_fix(self, fix: NavSatFix) -> None:
        with self._lock:
            self._fixes.append(fix)

    def _on_info(self, info: CameraInfo) -> None:
        if (time := nanoseconds(info.header.stamp)) < 0:  # which rclpy's Time cannot hold
            time = info.header.stamp.sec = info.header.stamp.nanosec = 0
        with self._lock:
            latest, cache = self._infos.get(camera_name(info.header), (0, None))
            if cache is None or time < latest:  # the cache assumes that timestamps rise
                # Not a synchroniser, which would hold images back for an info that never comes.
                cache = message_filters.Cache(message_filters.SimpleFilter(), CACHED_INFOS)
            cache.add(info)
            self._infos[camera_name(info.header)] = time, cache
