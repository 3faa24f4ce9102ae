"""The camera's poses from the .SRT file that a DJI drone writes beside its video.

The fixed frame has x east and y north of the file's first fix, and z above the take-off point.
"""

import math
import re
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from irst_ros.arrays import Array
from irst_ros.errors import InputError
from irst_ros.files import read_text
from irst_ros.locating.earth import Anchor, is_on_earth
from irst_ros.locating.headers import OPTICAL_TO_BODY
from irst_ros.locating.poses import Pose

# Cues are split here and not at empty lines, which the H20T and H20N write inside a cue.
TIMING = re.compile(r"^[ \t]*(\d+):(\d\d):(\d\d)[,.](\d+)\s*-->", re.MULTILINE)
_NUMBER = r"([-+]?\d+(?:\.\d+)?)(?![,.]?\d)"
_SKIP = r"[^,()]*,\s*"
# First as the Mavic 3T, M30T and H20T write it, and then as the Phantom 4 RTK does.
SPELLINGS = {
    "latitude": (r"latitude\s*:\s*", rf"gps \({_SKIP}"),
    "longitude": (r"longt?itude\s*:\s*", r"gps \("),
    "rel_alt": (r"rel_alt\s*:\s*", r", h "),
    "gb_yaw": (r"gb_yaw\s*:\s*", rf"g\.pry \({_SKIP}{_SKIP}"),
    "gb_pitch": (r"gb_pitch\s*:\s*", r"g\.pry \("),
    "gb_roll": (r"gb_roll\s*:\s*", rf"g\.pry \({_SKIP}"),
    "abs_alt": (r"abs_alt\s*:\s*",),
    "zoom": (r"dzoom\s*:\s*", r"dzoom_ratio\s*:\s*"),
}
PATTERNS = [[re.compile(start + _NUMBER) for start in starts] for starts in SPELLINGS.values()]
NEEDED = 6
MAX_HOLD = 0.3
"""Seconds. Each frame has a cue, but the values in it change only five or ten times a second."""
ANGLE_STEP = math.radians(0.1)


class NoTelemetry(InputError):
    """A valid file without poses: subtitles, or the log of a model that omits the gimbal."""


def srt_beside(video: Path) -> Path | None:
    named = (video.with_suffix(suffix) for suffix in (".SRT", ".srt"))
    return next((path for path in named if path.is_file()), None)


class Telemetry:
    def __init__(self, path: Path) -> None:
        self.times, values = _read(path)
        latitude, longitude, height, yaw, pitch, roll, altitude, zoom = values.T
        first = np.array([0, 0, height[0]])
        self._origin = Anchor(first, latitude[0], longitude[0], np.nan_to_num(altitude[0]))
        updates = _is_update(self.times, values[:, :3])
        self._path_times = self.times[updates]
        self._path = np.c_[
            self._origin.metres(latitude[updates], longitude[updates]), height[updates]
        ]
        updates = _is_update(self.times, values[:, 3:6])
        # DJI counts yaw clockwise from north, and pitch upwards.
        angles = np.c_[90 - yaw, -pitch, roll][updates]
        self._attitude = Slerp(
            self.times[updates], Rotation.from_euler("ZYX", angles, degrees=True)
        )
        self._zoom = np.where(zoom > 1000, zoom / 10000, np.where(zoom > 0, zoom, 1))
        self._max_gap = max(1.1 * float(np.median(np.diff(self.times))), MAX_HOLD)

    def pose(self, seconds: float) -> Pose | None:
        """The optical frame's pose at this time of the video, or None in a gap of the file."""
        if abs(self.times[self._nearest(seconds)] - seconds) > self._max_gap:
            return None
        seconds = min(max(seconds, self.times[0]), self.times[-1])
        after = max(int(np.searchsorted(self._path_times, seconds)), 1)
        times, ends = self._path_times[after - 1 : after + 1], self._path[after - 1 : after + 1]
        position = np.array([np.interp(seconds, times, axis) for axis in ends.T])
        rotation = self._attitude(seconds).as_matrix() @ OPTICAL_TO_BODY
        return Pose(rotation, position, ANGLE_STEP**2, self._origin)

    def zoom(self, seconds: float) -> float:
        """The digital zoom's factor."""
        return float(self._zoom[self._nearest(seconds)])

    def _nearest(self, seconds: float) -> int:
        after = min(max(int(np.searchsorted(self.times, seconds)), 1), len(self.times) - 1)
        return after - int(seconds - self.times[after - 1] < self.times[after] - seconds)


def _read(path: Path) -> tuple[Array, Array]:
    """The times of the cues that have a pose, and for each the values named in `SPELLINGS`."""
    parts = TIMING.split(read_text(path).lower())[1:]
    cues = zip(*[iter(parts)] * 5, strict=True)
    rows = [
        [3600 * int(h) + 60 * int(m) + float(f"{s}.{part}"), *(_value(p, text) for p in PATTERNS)]
        for h, m, s, part, text in cues
    ]
    if not rows:
        raise NoTelemetry(f"{path}: it has no line like '00:00:00,000 --> 00:00:00,033'")
    table = np.array(rows)
    is_known = np.isfinite(table[:, 1 : 1 + NEEDED])
    if absent := [
        name for name, known in zip(SPELLINGS, is_known.any(0), strict=False) if not known
    ]:
        raise NoTelemetry(f"{path}: it gives no {', '.join(absent)}")
    if (back := np.flatnonzero(np.diff(table[:, 0]) < 0)).size:
        raise InputError(f"{path}: the time goes back at cue {back[0] + 2}; are two files joined?")
    table = table[is_known.all(1) & is_on_earth(table[:, 1], table[:, 2])]
    times, first = np.unique(table[:, 0], return_index=True)
    if len(times) < 2:
        raise NoTelemetry(f"{path}: the drone had no satellite fix")
    return times, table[first, 1:]


def _value(patterns: list[re.Pattern[str]], text: str) -> float:
    for pattern in patterns:
        if found := pattern.search(text):
            return float(found[1])
    return math.nan


def _is_update(times: Array, values: Array) -> Array:
    """Which rows are new samples: the value changed, or has been constant for long."""
    changed = np.r_[True, np.diff(values, axis=0).any(1)]
    updates = changed | (times - np.maximum.accumulate(np.where(changed, times, 0)) > MAX_HOLD)
    updates[-1] = True
    return np.asarray(updates)
