"""Pixels from sensor_msgs messages, whether rclpy or a bag delivered them."""

import functools
import logging
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from irst_ros.arrays import Array
from irst_ros.errors import InputError
from irst_ros.imaging.image_files import decode_image
from irst_ros.imaging.intensity import check_size

logger = logging.getLogger(__name__)

NAMED_CHANNELS = {"mono": 1, "bgr": 3, "rgb": 3, "bgra": 4, "rgba": 4}
NUMBER_TYPES = {
    "8U": "u1",
    "8S": "i1",
    "16U": "u2",
    "16S": "i2",
    "32S": "i4",
    "32F": "f4",
    "64F": "f8",
}
# Which byte of each pair is the luma.
YUV_LUMA = {"yuv422": 1, "uyvy": 1, "yuv422_yuy2": 0, "yuyv": 0}
CV_BRIDGE_ENCODINGS = re.compile(r"[a-z]+(8|16)|\d+[USF]C\d")
CODECS = {"h264": re.compile(r"(?i)[hx]\.?264|\bavc"), "hevc": re.compile(r"(?i)[hx]\.?265|hevc")}


def codec_of(message: Any) -> str:
    """The codec of an Image or a CompressedImage that holds video; empty for a still image."""
    name = message.format if hasattr(message, "format") else message.encoding
    return next((codec for codec, pattern in CODECS.items() if pattern.search(name)), "")


def pixels_of(message: Any, passthrough: Callable[[Any], Array] | None = None) -> Array:
    """Grey or BGR pixels from an Image or a CompressedImage.

    `passthrough` is cv_bridge's reader. It is not used for big-endian data, where it fails under
    NumPy 2, or for rows that are padded by part of a pixel.
    """
    if hasattr(message, "format"):
        return _decompress(message)
    encoding = message.encoding.lower()
    number, channels = _checked_layout(message)
    is_plain = not message.is_bigendian and message.step % (number.itemsize * channels) == 0
    is_standard = CV_BRIDGE_ENCODINGS.fullmatch(message.encoding)
    pixels = passthrough(message) if passthrough and is_plain and is_standard else unpack(message)
    if encoding in YUV_LUMA:
        return pixels[..., YUV_LUMA[encoding]]
    return pixels[..., 2::-1] if encoding.startswith("rgb") else pixels


def unpack(message: Any) -> Array:
    """An Image's channels as they are stored, without the padding, in native byte order."""
    number, channels = _checked_layout(message)
    stored = number.newbyteorder(">" if message.is_bigendian else "<")
    strides = (message.step, channels * number.itemsize, number.itemsize)
    shape = (message.height, message.width, channels)
    pixels = np.ndarray(shape, stored, message.data, strides=strides).astype(number, copy=False)
    return pixels[..., 0] if channels == 1 else pixels


def _checked_layout(message: Any) -> tuple[np.dtype, int]:
    number, channels = _layout(message.encoding.lower())
    check_size(message.width, message.height)
    row = message.width * channels * number.itemsize
    if message.step < row or len(message.data) < message.step * message.height:
        raise InputError(
            f"a {message.width}×{message.height} {message.encoding} image needs rows of at least"
            f" {row} bytes, but this one has step {message.step} and {len(message.data)} bytes"
        )
    return number, channels


def _layout(encoding: str) -> tuple[np.dtype, int]:
    if encoding in YUV_LUMA:
        return np.dtype("u1"), 2
    if named := re.fullmatch("(mono|bgra?|rgba?)(8|16)", encoding):
        return np.dtype(NUMBER_TYPES[f"{named[2]}U"]), NAMED_CHANNELS[named[1]]
    if generic := re.fullmatch(f"({'|'.join(NUMBER_TYPES)})C([134])", encoding.upper()):
        return np.dtype(NUMBER_TYPES[generic[1]]), int(generic[2])
    raise InputError(
        f"the encoding '{encoding}' is not supported; use mono8, mono16, bgr8, rgb8, a YUV 4:2:2"
        " form, or a type such as 16UC1 or 32FC1"
    )


def _decompress(message: Any) -> Array:
    if "compressedDepth" in message.format:
        raise InputError(
            "compressedDepth zeroes every value above 10,000, and so most thermal data;"
            " use the compressed transport with format png"
        )
    try:
        image = decode_image(bytes(message.data))
    except InputError as error:
        raise InputError(f"a compressed image of format '{message.format}': {error}") from error
    if image.dtype == np.uint8 and re.match("mono16|16[US]C1", message.format):
        _warn_of_lost_depth()
    return image


@functools.cache
def _warn_of_lost_depth() -> None:
    logger.warning(
        "the transport cut a 16-bit image to 8 bits, which erases faint targets;"
        " set the compressed transport's format to png"
    )
