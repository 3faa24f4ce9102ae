"""The files of one recording, unpacked where the recorder compressed them."""

import contextlib
import logging
import shutil
from pathlib import Path

import zstandard

from irst_ros.errors import InputError
from irst_ros.files import read_yaml
from irst_ros.io.paths import bag_files, bare_bag_name, listed, recording_name

logger = logging.getLogger(__name__)

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


def parts_of(path: Path) -> list[Path]:
    """In order. metadata.yaml may be absent, or older than the last parts."""
    files = bag_files(path)
    stated = _stated_parts(path / "metadata.yaml")
    names = set(map(recording_name, stated))
    parts = [file for file in files if recording_name(file) in names] or files
    if others := set(files) - set(parts):
        logger.warning("%s: skipping %s: not part of this recording", path, listed(others))
    # A recorder that is killed while it compresses a part leaves both forms.
    by_name = {bare_bag_name(file): file for file in sorted(parts, key=lambda f: -len(f.name))}
    if missing := set(map(bare_bag_name, stated)) - set(by_name):
        logger.warning("%s: continuing without %s, which is missing", path, listed(missing))
    return [file for file in parts if file in by_name.values()]


def unpacked(part: Path, folder: Path) -> Path:
    """The part under its storage's own suffix: a new file in `folder`, where that is needed."""
    if part.name == bare_bag_name(part).name:
        return part
    plain = folder / bare_bag_name(part).name
    if part.suffix != ".zstd":
        plain.symlink_to(part.resolve())
        return plain
    # What comes before any damage is kept, and is then read like any file that was cut short.
    with (
        zstandard.open(part, "rb") as source,
        plain.open("wb") as target,
        contextlib.suppress(zstandard.ZstdError),
    ):
        shutil.copyfileobj(source, target)
    return plain


def unpacked_message(data: bytes) -> bytes:
    """No ROS 2 message begins like compressed data, so metadata.yaml need not say."""
    if data[:4] != ZSTD_MAGIC:
        return data
    return zstandard.ZstdDecompressor().decompressobj().decompress(data)


def _stated_parts(metadata: Path) -> list[Path]:
    try:
        names = read_yaml(metadata)["rosbag2_bagfile_information"]["relative_file_paths"]
        return [Path(name) for name in names]
    except (InputError, KeyError, TypeError):
        return []
