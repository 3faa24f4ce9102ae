"""From a track's inner state to what users get, in source pixels."""

import math

from irst_ros.arrays import Array
from irst_ros.tracking.correlation import REACH
from irst_ros.tracking.hypothesis import Hypothesis
from irst_ros.tracking.tracks import Detection, Track


def to_track(track: Hypothesis, origin: Array, threshold: float) -> Track:
    motion = track.filter
    left, top = origin.tolist()
    roi_x, roi_y = (track.searched.centre + origin).tolist()
    return Track(
        id=track.id,
        state=track.state,
        locked=track.locked,
        age=track.age,
        x=motion.x + left,
        y=motion.y + top,
        velocity=(motion.vx, motion.vy),
        covariance=motion.covariance(),
        width=track.width,
        height=track.height,
        score=0.5 + 0.5 * math.tanh((track.strength + threshold) / 2),
        signal_to_clutter=track.signal_to_clutter,
        roi=(roi_x, roi_y, (2 * REACH + 1) * track.searched.cell),
    )


def to_detection(track: Track) -> Detection:
    return Detection(track.x, track.y, track.width, track.height, track.score, track.id)
