"""Adds real cameras' formats and faults to clean 8-bit footage, to measure their effect."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from irst_ros.arrays import Array
from irst_ros.imaging.front_end import FrontEnd
from irst_ros.imaging.geometry import is_inside, transform
from irst_ros.imaging.intensity import to_intensity
from irst_ros.imaging.motion import MotionEstimator
from irst_ros.io.frame import Frame
from irst_ros.settings import InputSettings

Alter = Callable[[Array, int], Array]
"""Takes a float grey image and its position in the sequence."""
SHUTTER_PERIOD, SHUTTER_START, SHUTTER_FRAMES = 150, 70, 15


@dataclass(frozen=True)
class Change:
    pixels: Alter = lambda grey, position: grey
    frames: Callable[[Iterator[Frame]], Iterator[Frame]] = iter
    settings: Mapping[str, object] = field(default_factory=dict)
    """What a user of such a camera has to set."""


def applied(change: Change, frames: Iterable[Frame]) -> Iterator[Frame]:
    """A frame that is shown again keeps its number, and so its labels."""
    return change.frames(
        replace(frame, image=change.pixels(to_intensity(frame.image), position))
        for position, frame in enumerate(frames)
    )


def _raw(grey: Array) -> Array:
    return np.rint(6000 + 3 * grey).clip(0, 2**14 - 1).astype(np.uint16)


def _with_gaps(grey: Array, position: int) -> Array:
    gaps = np.random.default_rng(position).random(grey.shape) < 1e-3
    return np.where(gaps, np.float32(np.nan), 10 + grey / 10)


def _as_jpeg(grey: Array, position: int) -> Array:
    _, data = cv2.imencode(".jpg", grey.astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 95])
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_GRAYSCALE))


def _with_telemetry(grey: Array, position: int) -> Array:
    rows = np.random.default_rng(position).integers(0, 2**16, (2, grey.shape[1]), np.uint16)
    return np.vstack([_raw(grey), rows])


def _stepped(grey: Array, position: int) -> Array:
    gain, offset = np.random.default_rng(position // 25).uniform((0.5, -300), (2, 300))
    return _raw(gain * grey + offset)


def _defective(lit_share: float) -> Alter:
    def alter(grey: Array, position: int) -> Array:
        sensor = np.random.default_rng(0)
        bad = sensor.random(grey.shape) < 1e-3
        lit = np.random.default_rng(position + 1).random(grey.shape) < lit_share
        return _raw(grey + bad * lit * 20 * 50 ** sensor.random(grey.shape))

    return alter


def _burning(frames: Iterator[Frame]) -> Iterator[Frame]:
    """A fire that stays on the ground. When it leaves the image, another starts."""
    rng, estimator, place = np.random.default_rng(0), MotionEstimator(), np.full((1, 2), -1e3)
    for frame in frames:
        grey = frame.image
        motion = estimator.update(FrontEnd(InputSettings(), None, grey.shape)(grey.copy()))
        place = transform(np.linalg.inv(motion.to_previous), place)
        if not is_inside(place, grey.shape):
            place = np.array([grey.shape[::-1]]) * (0.75, 0.9)
        flames, size = np.zeros_like(grey), (rng.uniform(0.9, 1.1, 2) * (48, 40)).tolist()
        cv2.ellipse(flames, (place[0], size, 0), 6000, -1)
        yield replace(frame, image=_raw(grey + cv2.GaussianBlur(flames, (0, 0), 1.5)))


def _recalibrated(grey: Array, position: int) -> Array:
    rng = np.random.default_rng((position + SHUTTER_PERIOD - SHUTTER_START) // SHUTTER_PERIOD)
    return _raw(grey + rng.normal(0, 40) + rng.normal(0, 1, grey.shape))


def _frozen(frames: Iterator[Frame]) -> Iterator[Frame]:
    for position, frame in enumerate(frames):
        if position == 0 or not 0 <= position % SHUTTER_PERIOD - SHUTTER_START < SHUTTER_FRAMES:
            shown = frame
        yield replace(shown, stamp=frame.stamp)


def _tripled(frames: Iterator[Frame]) -> Iterator[Frame]:
    return (replace(frame, stamp=frame.stamp + k / 90) for frame in frames for k in range(3))


def _uneven(frames: Iterator[Frame]) -> Iterator[Frame]:
    rng = np.random.default_rng(0)
    return (frame for frame in frames if rng.random() < 0.65)


FORMS = {
    "14 bits on a pedestal": Change(lambda grey, _: _raw(grey)),
    "14 bits shifted left": Change(lambda grey, _: _raw(grey) << 2),
    "centikelvin": Change(lambda grey, _: (28500 + 8 * grey).astype(np.uint16)),
    "stretched per frame": Change(
        lambda grey, _: np.rint((grey - grey.min()) * (65535 / np.ptp(grey))).astype(np.uint16)
    ),
    "float with NaN": Change(_with_gaps),
    "ironbow-like palette": Change(
        lambda grey, _: cv2.applyColorMap(grey.astype(np.uint8), cv2.COLORMAP_INFERNO)
    ),
    "JPEG, quality 95": Change(_as_jpeg),
    "telemetry rows": Change(_with_telemetry, settings={"input.crop_bottom": 2}),
    "black-hot": Change(lambda grey, _: 255 - grey, settings={"input.polarity": "cold"}),
}
FAULTS = {
    "gain and offset steps": Change(_stepped),
    "shutter freeze": Change(_recalibrated, _frozen),
    "each frame three times": Change(frames=_tripled),
    "uneven intervals": Change(frames=_uneven),
    "hot pixels, 1 in 1,000": Change(_defective(1.0)),
    "blinking pixels, 1 in 1,000": Change(_defective(0.5)),
    "saturated fire": Change(frames=_burning),
}
