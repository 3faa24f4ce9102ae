"""Stand-in for tf2_ros: rotations only."""

import threading

from geometry_msgs.msg import Quaternion, TransformStamped
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.time import Time
from scipy.spatial.transform import Rotation
from tf2_msgs.msg import TFMessage

from irst_ros.io.bags.rotations import RotationTree


class TransformException(Exception):
    pass


class Buffer:
    def __init__(self) -> None:
        self._tree, self._lock = RotationTree(), threading.Lock()

    def add(self, message: TFMessage, is_static: bool) -> None:
        with self._lock:
            self._tree.add(message.transforms, is_static)

    def clear(self) -> None:
        with self._lock:
            self._tree.forget_motion()

    def lookup_transform(
        self, target_frame: str, source_frame: str, time: Time
    ) -> TransformStamped:
        with self._lock:
            matrix = self._tree.rotation(target_frame, source_frame, time.nanoseconds)
        if matrix is None:
            raise TransformException(f"no transform from {source_frame} to {target_frame}")
        x, y, z, w = Rotation.from_matrix(matrix).as_quat().tolist()
        found = TransformStamped()
        found.transform.rotation = Quaternion(x=x, y=y, z=z, w=w)
        return found


class TransformListener:
    def __init__(self, buffer: Buffer, node: Node) -> None:
        latched = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._node = node
        self._subscriptions = [
            node.create_subscription(TFMessage, "/tf", lambda m: buffer.add(m, False), 100),
            node.create_subscription(
                TFMessage, "/tf_static", lambda m: buffer.add(m, True), latched
            ),
        ]

    def unregister(self) -> None:
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)
