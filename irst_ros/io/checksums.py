"""Checksum files, which show whether a result has been edited since it was written."""

import contextlib
import zlib
from pathlib import Path

from irst_ros.files import write_atomically


def checksum_path(file: Path) -> Path:
    return file.with_name(f".{file.name}.irst")


def is_unedited(file: Path) -> bool:
    with contextlib.suppress(OSError):
        return checksum_path(file).read_bytes() == _text(zlib.crc32(file.read_bytes()))
    return False


def write_with_checksum(file: Path, content: bytes) -> None:
    write_atomically(file, content)
    write_atomically(checksum_path(file), _text(zlib.crc32(content)))


class ChecksumFile:
    """Keeps the checksum of a growing file up to date, in a hidden file beside it."""

    def __init__(self, file: Path) -> None:
        self._file = file.open("rb")
        self._checksum_file = checksum_path(file).open("wb", buffering=0)
        self._checksum = 0

    def update(self) -> None:
        """Call it after each write, so that the checksum is right even if the run is killed."""
        self._checksum = zlib.crc32(self._file.read(), self._checksum)
        self._checksum_file.seek(0)
        self._checksum_file.write(_text(self._checksum))

    def close(self) -> None:
        with self._file, self._checksum_file:
            self.update()


def _text(checksum: int) -> bytes:
    return f"crc32 {checksum:08x}\n".encode()
