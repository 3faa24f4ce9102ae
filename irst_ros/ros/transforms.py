"""tf2's buffer, as the tree that poses are looked up in."""

from rclpy.node import Node
from rclpy.time import Time
from tf2_ros import Buffer, TransformException, TransformListener
from tf_transformations import quaternion_matrix

from irst_ros.arrays import Array
from irst_ros.errors import InputError
from irst_ros.locating.headers import nanoseconds


class LiveTransforms:
    def __init__(self, node: Node, listens: bool) -> None:
        self._buffer = Buffer()
        self._listener = TransformListener(self._buffer, node) if listens else None

    def close(self) -> None:
        if self._listener is not None:
            self._listener.unregister()

    def lookup(self, target: str, source: str, time: int) -> tuple[int, Array]:
        """See `Transforms`."""
        try:
            found = self._buffer.lookup_transform(target, source, Time(nanoseconds=time))
        except TransformException as error:
            raise InputError(str(error)) from error
        t, q = found.transform.translation, found.transform.rotation
        matrix = quaternion_matrix([q.x, q.y, q.z, q.w])
        matrix[:3, 3] = t.x, t.y, t.z
        return nanoseconds(found.header.stamp), matrix
