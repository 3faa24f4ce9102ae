"""Writes the node's topics as a ROS 2 bag."""

from pathlib import Path

from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore

from irst_ros.errors import InputError
from irst_ros.io.bags.recording import shipped_types
from irst_ros.io.frame import Frame
from irst_ros.io.result_messages import ResultMessages
from irst_ros.results import Result
from irst_ros.settings import CameraSettings

TOPICS = {
    "/irst/detections": "vision_msgs/msg/Detection2DArray",
    "/irst/tracks": "irst_ros/msg/TrackArray",
}


def result_types() -> Typestore:
    """The standard types, with vision_msgs and our own."""
    store = get_typestore(Stores.ROS2_JAZZY)
    store.register(shipped_types())
    return store


class BagWriter:
    """MCAP, because a file of that kind can still be read when its writer was killed."""

    def __init__(self, folder: Path, settings: CameraSettings) -> None:
        if folder.exists():
            raise InputError(f"{folder} exists, and a bag is never overwritten")
        self._store = result_types()
        self._messages = ResultMessages(self._store.types.__getitem__, settings)
        self._writer = Writer(folder, version=8, storage_plugin=StoragePlugin.MCAP)
        self._writer.open()
        self._connections = [
            self._writer.add_connection(topic, kind, typestore=self._store)
            for topic, kind in TOPICS.items()
        ]

    def write(self, frame: Frame, result: Result) -> None:
        types = self._store.types
        time = round(frame.stamp * 1e9) if frame.nanoseconds is None else frame.nanoseconds
        stamp = types["builtin_interfaces/msg/Time"](*divmod(time, 10**9))
        header = types["std_msgs/msg/Header"](stamp, frame.frame_id)
        rotated = frame.rotation is not None
        messages = (
            self._messages.detections(header, result.detections),
            self._messages.tracks(header, result.tracks, result.status, result.shape, rotated),
        )
        for connection, message in zip(self._connections, messages, strict=True):
            data = self._store.serialize_cdr(message, connection.msgtype)
            self._writer.write(connection, frame.recorded or time, data)

    def close(self) -> None:
        self._writer.close()
