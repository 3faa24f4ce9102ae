"""The subscription to the camera, which follows the publisher's transport and QoS."""

from collections.abc import Callable
from typing import Any, NamedTuple

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from sensor_msgs.msg import CompressedImage, Image

try:
    from rclpy.event_handler import SubscriptionEventCallbacks
except ImportError:  # Humble
    from rclpy.qos_event import SubscriptionEventCallbacks

HAS_MESSAGE_INFO = hasattr(Subscription, "CallbackType")  # not on Humble
TYPES = {"sensor_msgs/msg/Image": Image, "sensor_msgs/msg/CompressedImage": CompressedImage}
# Deep enough that frames are skipped by the worker, which counts them, and not by the middleware.
DEPTH = 20
LARGE_FRAME_ADVICE = (
    "Fast DDS loses large best-effort frames: start the camera with"
    " FASTRTPS_DEFAULT_PROFILES_FILE (from Kilted on, FASTDDS_DEFAULT_PROFILES_FILE) set to this"
    " package's config/fastdds.xml"
)
SAME_USER_ADVICE = (
    "Fast DDS's shared memory does not work between users: run this node as the camera's user,"
    " in a container too"
)


class _Source(NamedTuple):
    topic: str
    type: Any
    is_reliable: bool


class ImageSubscription:
    """Matches the publishers' QoS, and subscribes again when that changes.

    A reliable subscriber receives nothing from a best-effort camera, and a best-effort subscriber
    loses large frames from a reliable camera.
    """

    def __init__(
        self,
        node: Node,
        on_image: Callable[[Any, int | None], None],
        on_lost: Callable[[int], None],
    ) -> None:
        """`on_image` also gets the publisher's sequence number, where ROS gives one."""
        self._node, self._on_image, self._on_lost = node, on_image, on_lost
        self.topic = node.resolve_topic_name("image")
        self._publishers_before = 0
        self._subscribe(self._find_source() or _Source(self.topic, Image, True))
        self._timer = node.create_timer(
            0.2, self._follow_publishers, clock=Clock(clock_type=ClockType.STEADY_TIME)
        )

    @property
    def publishers(self) -> int:
        return int(self._node.count_publishers(self._source.topic))

    def close(self) -> None:
        self._node.destroy_timer(self._timer)
        self._node.destroy_subscription(self._subscription)

    def explain_silence(self) -> str:
        publishers = [
            f"{info.node_namespace.rstrip('/')}/{info.node_name} ({info.topic_type},"
            f" {info.qos_profile.reliability.name.lower()})"
            for info in self._node.get_publishers_info_by_topic(self._source.topic)
        ]
        own = f"{self._node.get_fully_qualified_name()}/"
        others = [
            name
            for name, types in self._node.get_topic_names_and_types()
            if name != self._source.topic and not name.startswith(own) and TYPES.keys() & types
        ]
        advice = f" {SAME_USER_ADVICE}." if publishers else ""
        if publishers and not self._source.is_reliable:
            advice += f" {LARGE_FRAME_ADVICE}."
        return (
            f"no images on {self._source.topic}. Its publishers: {', '.join(publishers) or 'none'}."
            f" Other image topics: {', '.join(others) or 'none'}.{advice}"
        )

    def _find_source(self) -> _Source | None:
        for topic in (self.topic, f"{self.topic}/compressed"):
            infos = [
                i for i in self._node.get_publishers_info_by_topic(topic) if i.topic_type in TYPES
            ]
            if infos:
                reliable = all(
                    i.qos_profile.reliability == ReliabilityPolicy.RELIABLE for i in infos
                )
                return _Source(topic, TYPES[infos[0].topic_type], reliable)
        return None

    def _follow_publishers(self) -> None:
        source = self._find_source()
        if source is not None and source != self._source:
            self._node.destroy_subscription(self._subscription)
            self._subscribe(source)
        before, self._publishers_before = self._publishers_before, (count := self.publishers)
        if count > max(before, 1):
            self._node.get_logger().warning(
                f"{self._source.topic} has {count} publishers; give each camera its own topic"
            )

    def _on_message(self, image: Any, info: dict[str, Any]) -> None:
        self._on_image(image, info["publication_sequence_number"])

    def _subscribe(self, source: _Source) -> None:
        self._source = source
        policy = ReliabilityPolicy.RELIABLE if source.is_reliable else ReliabilityPolicy.BEST_EFFORT
        events = SubscriptionEventCallbacks(
            message_lost=lambda event: self._on_lost(event.total_count_change),
            incompatible_qos=lambda event: None,  # _follow_publishers subscribes again
        )
        self._subscription = self._node.create_subscription(
            source.type,
            source.topic,
            self._on_message if HAS_MESSAGE_INFO else lambda image: self._on_image(image, None),
            QoSProfile(depth=DEPTH, reliability=policy),
            event_callbacks=events,
        )
        self._node.get_logger().info(f"listening to {source.topic}, {policy.name.lower()}")
