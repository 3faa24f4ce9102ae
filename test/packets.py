"""H.264 and H.265 streams as cameras publish them: one picture a message."""

from fractions import Fraction

import av
import numpy as np

WIDTH = 160


def bar_place(index):
    """The bar's middle, as a share of the width."""
    return (16 + 8 * index) / WIDTH


def moving_bar(count):
    for index in range(count):
        image = np.full((96, WIDTH), 30, np.uint8)
        image[:, 8 + 8 * index : 24 + 8 * index] = 220
        yield image


def video_packets(images, codec, b_frames=0):
    """Only the first is a key frame."""
    encoder = av.CodecContext.create({"h264": "libx264", "hevc": "libx265"}[codec], "w")
    encoder.width, encoder.height, encoder.pix_fmt = WIDTH, 96, "yuv420p"
    encoder.time_base = Fraction(1, 30)
    shared = f"bframes={b_frames}:scenecut=0:b-adapt=0"
    own = {"h264": ("x264-params", shared), "hevc": ("x265-params", f"{shared}:log-level=none")}
    encoder.options = dict([own[codec]])
    packets = []
    for index, image in enumerate(images):
        frame = av.VideoFrame.from_ndarray(image, "gray")
        frame.pts = index
        packets += encoder.encode(frame)
    return [bytes(packet) for packet in packets + encoder.encode(None)]
