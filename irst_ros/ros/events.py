"""Publishes ~/events."""

import threading
import time

from rclpy.lifecycle import LifecycleNode
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import Header

from irst_ros import msg
from irst_ros.alerting import Event
from irst_ros.arrays import Array
from irst_ros.io.result_messages import ResultMessages
from irst_ros.results import Result
from irst_ros.views.monitor import Monitor

QOS = QoSProfile(depth=400, durability=DurabilityPolicy.TRANSIENT_LOCAL)
"""A deep queue, because many alerts can start in one frame. Late subscribers can get old events."""


class Events:
    """The worker thread calls `update`. The executor's calls `end_all` when no frames come."""

    def __init__(self, node: LifecycleNode, monitor: Monitor, messages: ResultMessages) -> None:
        self._node, self._monitor, self._messages = node, monitor, messages
        self._publisher = node.create_lifecycle_publisher(msg.Event, "~/events", QOS)
        self._lock = threading.Lock()
        self._frame_id, self._seen = "", 0.0
        self._shape: tuple[int, ...] = ()

    def close(self) -> None:
        self._node.destroy_lifecycle_publisher(self._publisher)

    def update(self, header: Header, image: Array, result: Result) -> None:
        with self._lock:
            self._frame_id, self._shape, self._seen = (
                header.frame_id,
                result.shape,
                time.monotonic(),
            )
            self._publish(header, self._monitor.update(image, result))

    def end_all(self, unless_seen_within: float = 0.0) -> None:
        with self._lock:
            if time.monotonic() - self._seen >= unless_seen_within:
                now = self._node.get_clock().now().to_msg()
                self._publish(Header(stamp=now, frame_id=self._frame_id), self._monitor.end_all())

    def _publish(self, header: Header, events: list[Event]) -> None:
        for event in events:
            crop = CompressedImage(header=header, format="jpeg", data=event.crop)
            self._publisher.publish(self._messages.event(header, event, self._shape, crop))
            track = event.track
            self._node.get_logger().info(
                f"alert {event.change.name}: {track.kind} {track.id}"
                f" at pixel {track.x:.0f},{track.y:.0f}"
            )
