"""Reads a bag's topics and messages: MCAP, SQLite or ROS 1, complete or truncated."""

import logging
import shutil
import tempfile
import weakref
from collections import Counter
from collections.abc import Collection, Generator, Iterator
from pathlib import Path
from typing import Any

from rosbags import rosbag1, rosbag2
from rosbags.interfaces import MessageDefinitionFormat
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from zstandard import ZstdError

from irst_ros.errors import InputError
from irst_ros.io.bags.parts import parts_of, unpacked, unpacked_message
from irst_ros.io.bags.salvage import Record, salvage
from irst_ros.locating.headers import nanoseconds

logger = logging.getLogger(__name__)

TF_MESSAGE = "tf2_msgs/msg/TFMessage"


def shipped_types() -> dict[str, Any]:
    """vision_msgs and our own messages, which rosbags does not know."""
    types = {}
    for path in Path(__file__).with_name("definitions").glob("*/msg/*.msg"):
        name = f"{path.parts[-3]}/msg/{path.stem}"
        types.update(get_types_from_msg(path.read_text("utf-8"), name))
    return types


class Recording:
    """The exception handlers are broad, because damaged files raise many libraries' errors."""

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        self.path = path
        self.counts: Counter[tuple[str, str]] = Counter()
        """Messages by topic and type."""
        self._parts: list[tuple[Path, bool]] = []
        self._definitions: dict[str, str] = {}
        self._stamps: dict[str, list[int]] = {}
        scratch = Path(tempfile.mkdtemp(prefix="irst-"))
        weakref.finalize(self, shutil.rmtree, scratch, ignore_errors=True)
        for part in parts_of(path):
            if not self._add_indexed(file := unpacked(part, scratch)):
                self._add_damaged(file, part)
        if not self.counts:
            raise InputError(f"{path}: no message can be read from this bag")
        self._is_ros1 = self._parts[0][0].suffix == ".bag"
        self._types = get_typestore(Stores.ROS1_NOETIC if self._is_ros1 else Stores.ROS2_HUMBLE)
        if TF_MESSAGE not in self._types.types:
            definition = "geometry_msgs/TransformStamped[] transforms"
            self._types.register(get_types_from_msg(definition, TF_MESSAGE))

    def topics_of(self, *types: str) -> dict[str, int]:
        """Each topic of one of these types, with its count of messages."""
        return {topic: count for (topic, kind), count in self.counts.items() if kind in types}

    def records(self, topics: Collection[str]) -> Generator[Record, None, None]:
        for path, is_indexed in self._parts:
            try:
                found = _indexed_records(path, topics) if is_indexed else salvage(path)
                yield from (record for record in found if record.topic in topics)
            except Exception as error:
                if is_indexed:
                    logger.warning("%s is damaged (%s); skipping the rest of it", path, error)

    def stamps(self, topic: str) -> list[int]:
        """The headers' timestamps in nanoseconds. Cached, because this reads every message."""
        if topic not in self._stamps:
            messages = map(self.decode, self.records([topic]))
            self._stamps[topic] = [nanoseconds(message.header.stamp) for message in messages]
        return self._stamps[topic]

    def decode(self, record: Record) -> Any:
        if record.type not in self._types.types:
            # vision_msgs has changed between distributions, so a bag's own definition comes first.
            own = self._definitions.get(record.type)
            types = get_types_from_msg(own, record.type) if own else shipped_types()
            self._types.register({k: v for k, v in types.items() if k not in self._types.types})
        read = self._types.deserialize_ros1 if self._is_ros1 else self._types.deserialize_cdr
        try:
            return read(
                record.data if self._is_ros1 else unpacked_message(record.data), record.type
            )
        except (SerdeError, ZstdError) as error:
            raise InputError(f"a message on {record.topic} is damaged: {error}") from error

    def _add_indexed(self, path: Path) -> bool:
        try:
            with _reader(path) as reader:
                counts = [((c.topic, c.msgtype), c.msgcount) for c in reader.connections]
                for c in reader.connections:
                    if c.msgdef.format == MessageDefinitionFormat.MSG:
                        self._definitions[c.msgtype] = c.msgdef.data
        except Exception:
            return False
        for key, count in counts:
            self.counts += Counter({key: count})
        self._parts.append((path, True))
        return True

    def _add_damaged(self, path: Path, name: Path) -> None:
        before = self.counts.total()
        try:
            for record in salvage(path):
                self.counts[record.topic, record.type] += 1
        except Exception as error:
            logger.debug("%s ends here: %s", path, error)
        if found := self.counts.total() - before:
            self._parts.append((path, False))
        logger.warning("%s is cut short or damaged; reading the %d messages in it", name, found)


def _reader(path: Path) -> Any:
    return rosbag1.Reader(path) if path.suffix == ".bag" else rosbag2.Reader(path)


def _indexed_records(path: Path, topics: Collection[str]) -> Iterator[Record]:
    with _reader(path) as reader:
        if wanted := [
            connection for connection in reader.connections if connection.topic in topics
        ]:
            for connection, time, data in reader.messages(wanted):
                yield Record(connection.topic, connection.msgtype, time, data)
