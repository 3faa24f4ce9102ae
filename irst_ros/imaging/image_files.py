"""Decodes PNG, JPEG, TIFF and the like, refusing oversized images before they are unpacked."""

import io
import warnings
from pathlib import Path

import cv2
import numpy as np
import PIL.Image

from irst_ros.arrays import Array
from irst_ros.errors import InputError
from irst_ros.imaging import tiff
from irst_ros.imaging.intensity import check_size


def read_image(path: Path) -> Array:
    try:
        return decode_image(path.read_bytes())
    except (OSError, InputError) as error:
        raise InputError(f"{path}: {error}") from error


def decode_image(data: bytes) -> Array:
    """Grey or BGR pixels, at the file's own depth."""
    if data.startswith(tiff.SIGNATURES):
        with tiff.open_pages(io.BytesIO(data)) as pages:
            return tiff.pixels_of_page(next(pages))
    try:
        # Pillow reads the size from the header alone, which OpenCV cannot.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            size = PIL.Image.open(io.BytesIO(data)).size
    except PIL.Image.DecompressionBombError as error:
        raise InputError(
            f"the frame is far beyond the limit of 4096×4096 pixels: {error}"
        ) from None
    except (OSError, ValueError) as error:
        raise InputError("this is not an image, or its header is damaged") from error
    check_size(*size)
    image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)
    if image is None:
        raise InputError("this image is damaged or cut short")
    return image
