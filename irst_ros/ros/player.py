"""A node that publishes a recording, an RTSP stream or a simulated flight as a camera would."""

import contextlib
import threading
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from cv_bridge import CvBridge
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.exceptions import InvalidParameterValueException
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.time import Time
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from irst_ros.arrays import Array
from irst_ros.errors import InputError
from irst_ros.imaging.intensity import to_intensity
from irst_ros.io.frame import DEFAULT_FPS
from irst_ros.io.sequences import open_sequence
from irst_ros.io.video.address import StreamAddress, is_address
from irst_ros.io.video.stream import Stream
from irst_ros.ros.process import ros_process
from irst_ros.simulation.scenario import Scenario, raw_frames

ENCODINGS = {("uint8", 2): "mono8", ("uint16", 2): "mono16", ("uint8", 3): "bgr8"}
SIMULATED_FRAMES = 900


class Camera:
    def __init__(self, node: Node, frame_id: str = "camera", reliable: bool = True) -> None:
        policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        self.publisher = node.create_publisher(
            Image, "image", QoSProfile(depth=20, reliability=policy)
        )
        self._node, self._frame_id, self._bridge = node, frame_id, CvBridge()

    def play(self, images: Iterable[Array], fps: float) -> Iterator[Header]:
        """Publish each image when it is due, stamped with that moment, and give its header."""
        due = time.monotonic()
        for image in images:
            time.sleep(max(due - time.monotonic(), 0))
            # After a stall, continue at the normal rate as a camera does, with no burst.
            due = max(due + 1 / fps, time.monotonic() + 0.5 / fps)
            yield self.publish(image)

    def publish(self, image: Array, age: float = 0.0) -> Header:
        """Stamped `age` seconds ago."""
        taken = max(self._node.get_clock().now().nanoseconds - round(age * 1e9), 0)
        header = Header(stamp=Time(nanoseconds=taken).to_msg(), frame_id=self._frame_id)
        encoding = ENCODINGS.get((image.dtype.name, image.ndim), "32FC1")
        pixels = (
            to_intensity(image)
            if encoding == "32FC1"
            else np.ascontiguousarray(image[..., :3] if image.ndim == 3 else image)
        )
        self.publisher.publish(self._bridge.cv2_to_imgmsg(pixels, encoding, header))
        return header


def main() -> None:
    with ros_process("player") as stopping:
        node = Node("player")
        try:
            _play(node, stopping)
        finally:
            node.destroy_node()


def _declare_source(node: Node) -> str | StreamAddress:
    """Parameters are published and recorded, so an address is declared without its password."""
    addresses: list[str] = []

    # `declare_parameter` calls this with the user's value, and publishes nothing if it refuses.
    def refuse_address(parameters: list[Parameter]) -> SetParametersResult:
        addresses.extend(p.value for p in parameters if is_address(str(p.value)))
        return SetParametersResult(successful=not addresses)

    node.add_on_set_parameters_callback(refuse_address)
    try:
        with contextlib.suppress(InvalidParameterValueException):
            return node.declare_parameter("source", "").value
    finally:
        node.remove_on_set_parameters_callback(refuse_address)
    address = StreamAddress.parse(addresses[0])
    node.declare_parameter("source", address.shown, ignore_override=True)
    return address


def _play(node: Node, stopping: threading.Event) -> None:
    defaults = {
        "topic": "",
        "fps": 0.0,
        "loop": False,
        "reliable": True,
        "frame_id": "camera",
    }
    source = _declare_source(node)
    topic, fps, loop, reliable, frame_id = (
        node.declare_parameter(name, value, ParameterDescriptor(dynamic_typing=name == "fps")).value
        for name, value in defaults.items()
    )
    if not isinstance(fps, int | float) or not 0 <= fps < 1e6:
        raise InputError(f"fps is {fps!r}; it must be a positive number, or 0 for the source's own")
    camera = Camera(node, frame_id, reliable)
    if isinstance(source, StreamAddress):
        stream = Stream(source, stopping=stopping, awaited=True)
        for frame in stream:
            camera.publish(frame.image, stream.now() - frame.stamp)
        return
    sequence = open_sequence(Path(source).expanduser(), fps, topic) if source else None
    node.get_logger().info(f"waiting for a subscriber to {camera.publisher.topic_name}")
    while not camera.publisher.get_subscription_count() and not stopping.wait(0.05):
        pass
    while not stopping.is_set():
        if sequence is None:
            images = (image for image, _ in raw_frames(Scenario().flight(), SIMULATED_FRAMES))
        else:
            images = (frame.image for frame in sequence)
        for _ in camera.play(images, fps or (sequence.fps if sequence else DEFAULT_FPS)):
            if stopping.is_set():
                return
        if not loop:
            stopping.wait(0.5)  # for the last frames to be delivered
            return


if __name__ == "__main__":
    main()
