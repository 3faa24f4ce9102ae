"""Tells a result that is still as it was written from one that somebody has edited."""

import contextlib
import zlib
from pathlib import Path

from irst_ros.files import write_atomically


def receipt_of(file: Path) -> Path:
    return file.with_name(f".{file.name}.irst")


def is_unedited(file: Path) -> bool:
    with contextlib.suppress(OSError):
        return receipt_of(file).read_bytes() == _text(zlib.crc32(file.read_bytes()))
    return False


def write_with_receipt(file: Path, content: bytes) -> None:
    write_atomically(file, content)
    write_atomically(receipt_of(file), _text(zlib.crc32(content)))


class Receipt:
    """A hidden file beside one that grows, which holds that one's checksum."""

    def __init__(self, file: Path) -> None:
        self._file = file.open("rb")
        self._receipt = receipt_of(file).open("wb", buffering=0)
        self._checksum = 0

    def update(self) -> None:
        """Call it after each write, so that it holds for a run that is killed."""
        self._checksum = zlib.crc32(self._file.read(), self._checksum)
        self._receipt.seek(0)
        self._receipt.write(_text(self._checksum))

    def close(self) -> None:
        with self._file, self._receipt:
            self.update()


def _text(checksum: int) -> bytes:
    return f"crc32 {checksum:08x}\n".encode()
