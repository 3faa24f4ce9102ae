"""Turns decoded video frames into arrays, at their own depth."""

import re

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter

from irst_ros.arrays import Array
from irst_ros.imaging.intensity import check_size
from irst_ros.imaging.palettes import MIN_COLOURED_SHARE, TINT, false_colours, sample

PLANAR = re.compile(r"(gray|yuv[ja]?\d{3}p)(\d+[lb]e)?")
"""The pixel formats whose first plane is integer luma."""
FULL_RANGE = ((np.arange(256) - 16) * 255 // 219).clip(0, 255).astype(np.uint8)
"""A lookup table from video's limited range, 16 to 235, to the full range."""


class VideoPixels:
    """Use one per stream. Grey images are H×W, and colour images are 8-bit BGR.

    After one colour image all are BGR, because each change of shape restarts the tracker.
    """

    def __init__(self) -> None:
        self._reformatter = VideoReformatter()
        self._is_coloured = False

    def __call__(self, frame: av.VideoFrame) -> Array:
        check_size(frame.width, frame.height)
        if PLANAR.fullmatch(frame.format.name):
            self._is_coloured = self._is_coloured or _has_chroma(frame)
            return self._converted(frame, "bgr24") if self._is_coloured else _luma(frame)
        bgr = self._converted(frame, "bgr24")
        self._is_coloured = self._is_coloured or false_colours(bgr) is not None
        if self._is_coloured:
            return bgr
        if frame.format.components[0].bits > 8:
            return self._converted(frame, "rgb48le")[..., 1].copy()
        return cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)

    def _converted(self, frame: av.VideoFrame, name: str) -> Array:
        return np.array(self._reformatter.reformat(frame, format=name).to_ndarray(), order="C")


def _plane(frame: av.VideoFrame, index: int) -> Array:
    plane, order = frame.planes[index], ">" if frame.format.is_big_endian else "<"
    number = np.dtype(f"{order}u2" if frame.format.components[0].bits > 8 else "u1")
    strides = plane.line_size, number.itemsize
    return np.ndarray((plane.height, plane.width), number, memoryview(plane), strides=strides)


def _has_chroma(frame: av.VideoFrame) -> bool:
    if len(frame.planes) < 3:
        return False
    unit = 2 ** (frame.format.components[0].bits - 8)
    blue, red = (abs(sample(_plane(frame, index)) / unit - 128) for index in (1, 2))
    # One level of chroma is about two of colour.
    return bool((np.maximum(blue, red) > TINT / 2).mean() >= MIN_COLOURED_SHARE)


def _luma(frame: av.VideoFrame) -> Array:
    luma, name = _plane(frame, 0), frame.format.name
    if luma.itemsize > 1:
        return luma.astype(np.uint16)
    is_full_range = frame.color_range == ColorRange.JPEG or name.startswith(("gray", "yuvj"))
    return luma.copy() if is_full_range else cv2.LUT(luma, FULL_RANGE)
