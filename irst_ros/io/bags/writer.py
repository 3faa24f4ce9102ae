"""Writes the node's topics as a ROS 2 bag."""

import contextlib
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore

from irst_ros.alerting import Event
from irst_ros.io.bags.recording import shipped_types
from irst_ros.io.checksums import ChecksumFile
from irst_ros.io.frame import Frame
from irst_ros.io.overwriting import refuse_replacing, result_file
from irst_ros.io.result_messages import ResultMessages
from irst_ros.results import Result
from irst_ros.settings import Settings

CHUNK_FRAMES = 10
TOPICS = {
    "/irst/detections": "vision_msgs/msg/Detection2DArray",
    "/irst/tracks": "irst_ros/msg/TrackArray",
}
TARGETS = {"/irst/targets": "irst_ros/msg/TargetArray"}
EVENTS = "/irst/events", "irst_ros/msg/Event"


def result_types() -> Typestore:
    """The standard types, with vision_msgs and our own."""
    store = get_typestore(Stores.ROS2_JAZZY)
    store.register(shipped_types())
    return store


class BagWriter:
    """Writes MCAP, because that format stays readable if the writer is killed."""

    def __init__(self, folder: Path, settings: Settings) -> None:
        self._folder = folder
        self._store = result_types()
        self._messages = ResultMessages(self._store.types.__getitem__, settings.camera)
        self._topics = TOPICS | (TARGETS if settings.describes_targets else {})
        self._frames = 0

    def write(self, frame: Frame, result: Result) -> None:
        # Open late, so that a run that fails to start does not replace an older bag.
        if not self._frames:
            self._open()
        self._frames += 1
        types = self._store.types
        time = round(frame.stamp * 1e9) if frame.nanoseconds is None else frame.nanoseconds
        stamp = types["builtin_interfaces/msg/Time"](*divmod(time, 10**9))
        header = types["std_msgs/msg/Header"](stamp, frame.frame_id)
        messages = [
            self._messages.detections(header, result.detections),
            self._messages.tracks(header, result.tracks, result.status, result.shape),
        ]
        if "/irst/targets" in self._topics:
            messages.append(self._messages.targets(header, result.tracks))
        self._header, self._shape, self._time = header, result.shape, frame.recorded or time
        for connection, message in zip(self._connections, messages, strict=True):
            self._write(connection, message)
        if self._frames % CHUNK_FRAMES == 1:
            self._flush()

    def write_events(self, events: list[Event]) -> None:
        """With the header of the latest frame."""
        image = self._store.types["sensor_msgs/msg/CompressedImage"]
        for event in events:
            crop = image(self._header, "jpeg", np.frombuffer(event.crop, np.uint8))
            self._write(self._events, self._messages.event(self._header, event, self._shape, crop))

    def _write(self, connection: Any, message: Any) -> None:
        data = self._store.serialize_cdr(message, connection.msgtype)
        self._writer.write(connection, self._time, data)

    def close(self) -> None:
        if self._frames:
            with contextlib.closing(self._checksum_file):
                self._writer.close()

    def _open(self) -> None:
        refuse_replacing(self._folder)
        if self._folder.exists():
            shutil.rmtree(self._folder)
        self._writer = Writer(self._folder, version=8, storage_plugin=StoragePlugin.MCAP)
        self._writer.open()
        self._checksum_file = ChecksumFile(result_file(self._folder))
        self._connections = [
            self._writer.add_connection(topic, kind, typestore=self._store)
            for topic, kind in self._topics.items()
        ]
        self._events = self._writer.add_connection(*EVENTS, typestore=self._store)

    def _flush(self) -> None:
        """rosbags would otherwise buffer a megabyte, which is minutes of results."""
        storage: Any = self._writer.storage
        storage.close_chunk()
        storage.bio.flush()
        self._checksum_file.update()
