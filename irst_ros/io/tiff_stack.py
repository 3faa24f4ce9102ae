"""Frames from the pages of one TIFF file."""

import contextlib
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from irst_ros.errors import InputError
from irst_ros.imaging.tiff import open_pages, pixels_of_page
from irst_ros.io.frame import DEFAULT_FPS, Frame

TIFF_SUFFIXES = {".tif", ".tiff"}


def is_stack(path: Path) -> bool:
    """Whether it has two pages of one size, and is not an image with its thumbnail."""
    if path.suffix.lower() in TIFF_SUFFIXES:
        with contextlib.suppress(InputError), open_pages(path) as pages:
            return len(list(itertools.islice(_alike(pages), 2))) == 2
    return False


class TiffStack:
    def __init__(self, path: Path, fps: float | None = None) -> None:
        self.path = path
        self.files = [path]
        self.fps = fps or DEFAULT_FPS
        self.numbers: list[int] = []
        with self._pages() as pages:
            self.length = sum(1 for _ in pages)
            if not self.length:
                raise InputError("this TIFF file has no images")

    def __iter__(self) -> Iterator[Frame]:
        with self._pages() as pages:
            for number, page in enumerate(pages):
                yield Frame(number, number / self.fps, pixels_of_page(page))

    @contextlib.contextmanager
    def _pages(self) -> Iterator[Iterator[Any]]:
        try:
            with open_pages(self.path) as pages:
                yield _alike(pages)
        except InputError as error:
            raise InputError(f"{self.path}: {error}") from error


def _alike(pages: Iterator[Any]) -> Iterator[Any]:
    """The pages with the size of the first. Some cameras do not mark their thumbnail pages."""
    shape = None
    for page in pages:
        if page.shape == (shape := shape or page.shape):
            yield page
