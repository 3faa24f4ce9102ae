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
    """The bag's files, in order. metadata.yaml may be missing, or may not list the last ones."""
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
    """The path of an uncompressed copy with the storage format's suffix, made in `folder` if
    needed.
    """
    if part.name == bare_bag_name(part).name:
        return part
    plain = folder / bare_bag_name(part).name
    if part.suffix != ".zstd":
        plain.symlink_to(part.resolve())
        return plain
    # Keep the data before any damage. It is then read like any truncated file.
    with (
        zstandard.open(part, "rb") as source,
        plain.open("wb") as target,
        contextlib.suppress(zstandard.ZstdError),
    ):
        shutil.copyfileobj(source, target)
    return plain


def unpacked_message(data: bytes) -> bytes:
    """Detects compression by its magic number, which no ROS 2 message starts with."""
    if data[:4] != ZSTD_MAGIC:
        return data
    return zstandard.ZstdDecompressor().decompressobj().decompress(data)


def _stated_parts(metadata: Path) -> list[Path]:
    try:
        names = read_yaml(metadata)["rosbag2_bagfile_information"]["relative_file_paths"]
        return [Path(name) for name in names]
    except (InputError, KeyError, TypeError):
        return []
