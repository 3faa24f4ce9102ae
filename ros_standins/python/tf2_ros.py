"""Stand-in for tf2_ros. It shares no code with irst_ros, so that tests can compare the two."""

import threading
from collections import defaultdict

import numpy as np
from geometry_msgs.msg import Quaternion, TransformStamped, Vector3
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.time import Time
from scipy.spatial.transform import Rotation, Slerp
from tf2_msgs.msg import TFMessage

CACHE_NANOSECONDS = 10 * 10**9


class TransformException(Exception):
    pass


class Buffer:
    def __init__(self) -> None:
        self._static: dict[str, TransformStamped] = {}
        self._moving: dict[str, dict[int, TransformStamped]] = defaultdict(dict)
        self._parents: dict[str, str] = {}
        self._lock = threading.Lock()

    def set_transform(self, transform: TransformStamped, authority: str) -> None:
        with self._lock:
            self._parents[transform.child_frame_id] = transform.header.frame_id
            samples = self._moving[transform.child_frame_id]
            samples[Time.from_msg(transform.header.stamp).nanoseconds] = transform
            # So, as in tf2, nothing is taken in after the clock has jumped far back.
            oldest = max(samples) - CACHE_NANOSECONDS
            for time in [time for time in samples if time < oldest]:
                del samples[time]

    def set_transform_static(self, transform: TransformStamped, authority: str) -> None:
        with self._lock:
            self._parents[transform.child_frame_id] = transform.header.frame_id
            self._static[transform.child_frame_id] = transform

    def lookup_transform(
        self, target_frame: str, source_frame: str, time: Time
    ) -> TransformStamped:
        with self._lock:
            up, down = self._to_root(source_frame), self._to_root(target_frame)
            if up[-1] != down[-1]:
                raise TransformException(f'"{target_frame}" is not connected to "{source_frame}"')
            between = set(up) ^ set(down)
            newest = [max(self._moving[frame]) for frame in between - set(self._static)]
            when = time.nanoseconds or min(newest, default=0)
            matrix = np.eye(4)
            for frame in (frame for frame in up if frame in between):
                matrix = self._in_parent(frame, when) @ matrix
            for frame in (frame for frame in reversed(down) if frame in between):
                matrix = np.linalg.solve(self._in_parent(frame, when), matrix)
        found = TransformStamped()
        found.header.stamp = Time(nanoseconds=when).to_msg()
        x, y, z, w = Rotation.from_matrix(matrix[:3, :3]).as_quat().tolist()
        found.transform.rotation = Quaternion(x=x, y=y, z=z, w=w)
        x, y, z = matrix[:3, 3].tolist()
        found.transform.translation = Vector3(x=x, y=y, z=z)
        return found

    def _to_root(self, frame: str) -> list[str]:
        return [frame, *(self._to_root(self._parents[frame]) if frame in self._parents else ())]

    def _in_parent(self, frame: str, when: int) -> np.ndarray:
        samples = {when: self._static[frame]} if frame in self._static else self._moving[frame]
        if not min(samples) <= when <= max(samples):
            raise TransformException(f"Lookup would require extrapolation, for {frame}")
        first, last = max(t for t in samples if t <= when), min(t for t in samples if t >= when)
        share = (when - first) / (last - first) if last > first else 0
        ends = [samples[time].transform for time in (first, last)]
        turns = [(e.rotation.x, e.rotation.y, e.rotation.z, e.rotation.w) for e in ends]
        shifts = [(e.translation.x, e.translation.y, e.translation.z) for e in ends]
        matrix = np.eye(4)
        matrix[:3, :3] = Slerp([0, 1], Rotation.from_quat(turns))(share).as_matrix()
        matrix[:3, 3] = np.array([1 - share, share]) @ shifts
        return matrix


class TransformListener:
    def __init__(self, buffer: Buffer, node: Node) -> None:
        latched = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._node = node
        self._subscriptions = [
            node.create_subscription(
                TFMessage, topic, lambda m, put=put: [put(t, "") for t in m.transforms], qos
            )
            for topic, put, qos in (
                ("/tf", buffer.set_transform, 100),
                ("/tf_static", buffer.set_transform_static, latched),
            )
        ]

    def unregister(self) -> None:
        for subscription in self._subscriptions:
            self._node.destroy_subscription(subscription)
