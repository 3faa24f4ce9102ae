"""What a hot spot at rest needs in order to be reported."""

import numpy as np
import pytest

from irst_ros import Settings, TrackState
from irst_ros.tracking.hypothesis import Hypothesis
from irst_ros.tracking.kalman import MotionFilter


@pytest.mark.parametrize(
    ("x", "neighbour", "fringe", "is_reported"),
    [
        (100, 0, 40, True),
        (100, 30, 40, True),
        (100, 90, 40, False),  # one house of a village
        (20, 0, 40, False),  # the camera has only just brought it in
        (20, 0, 0, True),
    ],
)
def test_a_middling_peak_at_rest(x, neighbour, fringe, is_reported):
    picture = np.random.default_rng(0).normal(size=(200, 200)).astype(np.float32)
    picture[99:102, x - 1 : x + 2] += 100
    picture[124:127, x - 1 : x + 2] += neighbour
    track = Hypothesis(1, MotionFilter(x, 100, 0.25), 3, 3)
    for _ in range(30):
        track.survey(picture, x, 100, fringe)
        track.gather(0.3, Settings().tracker)
    assert (track.state == TrackState.CONFIRMED) == is_reported
