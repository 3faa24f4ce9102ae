"""Reads bag files that a power loss cut short, front to back, as far as they go.

rosbags needs a file's index, which is written last. Each reader here raises where the data ends.
"""

import bz2
import contextlib
import io
import sqlite3
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

import lz4.frame
from mcap.records import Channel, Message, Schema
from mcap.stream_reader import StreamReader
from rosbags.rosbag1.reader import Header, RecordType, normalize, read_bytes, read_uint32
from rosbags.typesys.msg import normalize_msgtype

ROS1_DECOMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    "none": bytes,
    "bz2": bz2.decompress,
    "lz4": lz4.frame.decompress,
}


class Record(NamedTuple):
    topic: str
    type: str
    time: int
    """When it was recorded, in nanoseconds."""
    data: bytes


def salvage(path: Path) -> Iterator[Record]:
    if path.suffix == ".db3":
        yield from _sqlite_records(path)
        return
    with path.open("rb") as file:
        if path.suffix == ".mcap":
            yield from _mcap_records(file)
        else:
            file.readline()  # the version
            yield from _ros1_records(file, {})


def _mcap_records(file: BinaryIO) -> Iterator[Record]:
    types, channels = {}, {}
    for record in StreamReader(file, validate_crcs=True).records:
        if isinstance(record, Schema):
            types[record.id] = record.name
        elif isinstance(record, Channel):
            channels[record.id] = record.topic, types.get(record.schema_id, "")
        elif isinstance(record, Message):
            yield Record(*channels[record.channel_id], record.log_time, record.data)


def _sqlite_records(path: Path) -> Iterator[Record]:
    with contextlib.closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as db:
        # This makes SQLite accept a file that is shorter than its header says.
        db.execute("PRAGMA writable_schema = ON")
        topics = {row[0]: row[1:] for row in db.execute("SELECT id, name, type FROM topics")}
        for topic, time, data in db.execute("SELECT topic_id, timestamp, data FROM messages"):
            name, kind = topics[topic]
            yield Record(name, kind, time, data)


def _ros1_records(file: BinaryIO, connections: dict[int, tuple[str, str]]) -> Iterator[Record]:
    while file.read(1):
        file.seek(-1, io.SEEK_CUR)
        header = Header.read(file)
        kind = header.get_uint8("op")
        if kind == RecordType.CONNECTION:
            topic, details = normalize(header.get_string("topic")), Header.read(file)
            connections[header.get_uint32("conn")] = (
                topic,
                normalize_msgtype(details.get_string("type")),
            )
            continue
        size = read_uint32(file)
        if kind == RecordType.CHUNK and header.get_string("compression") == "none":
            continue  # its records follow, and the last chunk's size was never filled in
        data = read_bytes(file, size)
        if kind == RecordType.CHUNK:
            unpacked = ROS1_DECOMPRESSORS[header.get_string("compression")](data)
            yield from _ros1_records(io.BytesIO(unpacked), connections)
        elif kind == RecordType.MSGDATA:
            yield Record(*connections[header.get_uint32("conn")], header.get_time("time"), data)
