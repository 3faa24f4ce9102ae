"""Reads truncated bag files, as after a power loss, from the start to where the data ends.

rosbags needs the file's index, which is written last. Each reader here raises at the truncation.
"""

import bz2
import contextlib
import io
import posixpath
import sqlite3
import struct
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

import lz4.frame
from mcap.records import Channel, Message, Schema
from mcap.stream_reader import StreamReader

ROS1_MESSAGE, ROS1_CHUNK, ROS1_CONNECTION = 2, 5, 7
ROS1_DECOMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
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


def _ros1_records(file: BinaryIO, connections: dict[bytes, tuple[str, str]]) -> Iterator[Record]:
    """Each record is a block of fields and a block of data. A chunk's data is more records."""
    while file.read(1):
        file.seek(-1, io.SEEK_CUR)
        fields = _ros1_fields(_ros1_block(file))
        kind, compression = fields["op"][0], fields.get("compression", b"").decode()
        if kind == ROS1_CHUNK and compression == "none":
            file.read(4)  # its records follow, and the last chunk's size was never filled in
            continue
        data = _ros1_block(file)
        if kind == ROS1_CHUNK:
            yield from _ros1_records(io.BytesIO(ROS1_DECOMPRESSORS[compression](data)), connections)
        elif kind == ROS1_CONNECTION:
            name = _ros1_fields(data)["type"].decode().replace("/", "/msg/")
            connections[fields["conn"]] = posixpath.normpath(fields["topic"].decode()), name
        elif kind == ROS1_MESSAGE:
            seconds, nanoseconds = struct.unpack("<II", fields["time"])
            yield Record(*connections[fields["conn"]], seconds * 10**9 + nanoseconds, data)


def _ros1_block(file: BinaryIO) -> bytes:
    (size,) = struct.unpack("<I", file.read(4))
    if len(block := file.read(size)) < size:
        raise EOFError("the file ends inside a record")
    return block


def _ros1_fields(block: bytes) -> dict[str, bytes]:
    fields, file = {}, io.BytesIO(block)
    while file.tell() < len(block):
        name, _, value = _ros1_block(file).partition(b"=")
        fields[name.decode()] = value
    return fields
