"""Reviews of tracks that a test makes up, so that nothing depends on the detector."""

from types import SimpleNamespace

import numpy as np

from irst_ros.io.frame import Frame
from irst_ros.results import Result, Status
from irst_ros.review.recording import Collector
from irst_ros.settings import Settings
from irst_ros.tracking.tracks import Track, TrackState

RATE = 10
IMAGE = np.random.default_rng(0).integers(900, 1100, (96, 128)).astype(np.uint16)


def track(track_id, x, y, state=TrackState.CONFIRMED, **others):
    usual = {"locked": False, "age": 5.0, "velocity": (3.0, 4.0), "covariance": 4 * np.eye(4)}
    usual |= {"width": 4.0, "height": 3.0, "score": 0.9, "signal_to_clutter": 9, "roi": (x, y, 9)}
    return Track(track_id, state, x=x, y=y, **usual | others)


def collected(path, frames, settings=None, numbers=(), image=IMAGE):
    """`frames` are lists of tracks."""
    collector = Collector(SimpleNamespace(path=path, numbers=numbers), settings or Settings())
    for k, tracks in enumerate(frames):
        result = Result([], tracks, Status.RUNNING, image.shape, np.zeros(2), None, [], 1.0)
        collector.add(Frame(numbers[k] if numbers else k, 1000 + k / RATE, image), result)
    return collector.recording()
