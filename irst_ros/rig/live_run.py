"""Plays frames through the real node over DDS, and times the answers."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from rclpy.serialization import deserialize_message
from vision_msgs.msg import Detection2DArray

from irst_ros.arrays import Array
from irst_ros.locating.headers import nanoseconds
from irst_ros.msg import TrackArray
from irst_ros.rig.harness import Rig, private_domain
from irst_ros.ros.player import Camera
from irst_ros.settings import Settings


@dataclass
class Run:
    sent: int
    detections: dict[int, Any]
    """Messages by the frame's position; a frame that the node skipped has none."""
    tracks: dict[int, Any]
    latencies: Array
    """Seconds from the camera's publishing to the detections' arrival."""
    rate: float
    report: dict[str, str]

    def summary(self) -> str:
        median, high = 1000 * np.percentile(self.latencies, (50, 95))
        return (
            f"{len(self.detections)} of {self.sent} frames processed at {self.rate:.1f} Hz;"
            f" latency {median:.1f} ms median, {high:.1f} ms at the 95th percentile"
        )


class LiveNode:
    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self._camera = Camera(rig.node)
        # Deserialise after the run, so that listening takes little CPU time from the node.
        self._detections: list[tuple[int, bytes]] = []
        self._tracks: list[bytes] = []
        node, clock = rig.node, rig.node.get_clock()
        node.create_subscription(
            Detection2DArray,
            "irst/detections",
            lambda data: self._detections.append((clock.now().nanoseconds, data)),
            100,
            raw=True,
        )
        node.create_subscription(TrackArray, "irst/tracks", self._tracks.append, 100, raw=True)
        rig.wait_until_active()

    def play(self, images: Iterable[Array], fps: float) -> Run:
        self._detections.clear()
        self._tracks.clear()
        headers = self._camera.play(images, fps)
        positions = {nanoseconds(header.stamp): index for index, header in enumerate(headers)}
        self.rig.next_report()
        report = self.rig.next_report()
        detections, latencies, tracks = {}, [], {}
        for arrived, data in self._detections:
            message = deserialize_message(data, Detection2DArray)
            # On a busy machine, results of the previous run can still arrive.
            if (stamp := nanoseconds(message.header.stamp)) in positions:
                detections[positions[stamp]] = message
                latencies.append((arrived - stamp) / 1e9)
        for data in self._tracks:
            message = deserialize_message(data, TrackArray)
            if (position := positions.get(nanoseconds(message.header.stamp))) is not None:
                tracks[position] = message
        rate = (len(detections) - 1) * 1e9 / (self._detections[-1][0] - self._detections[0][0])
        return Run(len(positions), detections, tracks, np.array(latencies), rate, report)


@contextlib.contextmanager
def live_node(settings: Settings) -> Iterator[LiveNode]:
    with private_domain(), contextlib.closing(Rig("/live", settings.changes())) as rig:
        yield LiveNode(rig)
