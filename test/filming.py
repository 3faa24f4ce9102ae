"""Writes the videos that users bring."""

from fractions import Fraction

import av
import numpy as np

NO_B_FRAMES = {"bf": "0", "g": "10", "crf": "10", "sc_threshold": "0"}


def ramps(count=30, shape=(48, 64)):
    """Grey pictures, each of which tells its own number through `number_of`."""
    slope = np.linspace(0, 20, shape[1]) + np.zeros(shape)
    return [(slope + 20 + 5 * k).astype(np.uint8) for k in range(count)]


def number_of(image):
    return round((image.mean() - 29.5) / 5)


def write_video(path, images, codec="libx264", layout="yuv420p", options=None, milliseconds=None):
    """At 25 Hz, or with each frame at its own time."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, 25, options or {})
        context = stream.codec_context
        context.height, context.width = images[0].shape[:2]
        context.pix_fmt, context.thread_count = layout, 1
        context.time_base = Fraction(1, 1000 if milliseconds else 25)
        for position, image in enumerate(images):
            frame = _frame(image, layout)
            frame.pts = milliseconds[position] if milliseconds else position
            frame.time_base = context.time_base
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def packets_of(path):
    """Each packet's frame number, place in the file and bytes, in the order of decoding."""
    with av.open(str(path)) as container:
        packets = [packet for packet in container.demux(video=0) if packet.size]
        times = sorted(packet.pts for packet in packets)
        return [(times.index(packet.pts), packet.pos, bytes(packet)) for packet in packets]


def _frame(image, layout):
    if image.dtype == np.uint8:
        bgr = image if image.ndim == 3 else np.dstack([image] * 3)
        return av.VideoFrame.from_ndarray(bgr, "bgr24")
    frame = av.VideoFrame(*image.shape[::-1], layout)
    number = ">u2" if layout.endswith("be") else "<u2"
    neutral = 2 ** (frame.format.components[0].bits - 1)
    for index, plane in enumerate(frame.planes):
        rows = np.full((plane.height, plane.line_size // 2), neutral, number)
        if index == 0 or frame.format.is_rgb:
            rows[:, : plane.width] = image
        plane.update(rows.tobytes())
    return frame
