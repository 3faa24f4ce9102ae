"""Reads TIFF pages at their own depth."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import tifffile

from irst_ros.arrays import Array
from irst_ros.errors import InputError
from irst_ros.imaging.intensity import check_size

SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


@contextlib.contextmanager
def open_pages(file: Path | BinaryIO) -> Iterator[Iterator[Any]]:
    """The pages that are not thumbnails."""
    try:
        with tifffile.TiffFile(file) as tiff:
            yield (page for page in tiff.pages if not page.is_reduced)  # type: ignore[union-attr]
    except InputError:
        raise
    except Exception as error:  # each codec has errors of its own
        raise InputError(f"this TIFF file cannot be read: {error!r}") from error


def pixels_of_page(page: Any) -> Array:
    """Grey or BGR."""
    check_size(page.imagewidth, page.imagelength)
    if page.axes not in ("YX", "YXS", "SYX") or page.samplesperpixel > 4:
        raise InputError(f"this TIFF page is neither grey nor colour: its shape is {page.shape}")
    pixels = page.asarray(maxworkers=1)
    if not (pixels.size and any(page.dataoffsets)):
        raise InputError("this TIFF page is damaged")
    if page.photometric == tifffile.PHOTOMETRIC.PALETTE:
        return (page.colormap.T >> 8).astype(np.uint8)[:, ::-1][pixels.astype(int)]
    if pixels.dtype == bool:
        pixels = pixels * np.uint8(255)
    if page.axes != "YX":
        pixels = np.moveaxis(pixels, page.axes.index("S"), -1)
        pixels = pixels[..., 2::-1] if page.samplesperpixel > 2 else pixels[..., 0]
    if page.photometric == tifffile.PHOTOMETRIC.MINISWHITE and pixels.dtype == np.uint8:
        pixels = 255 - pixels
    return np.ascontiguousarray(pixels)
