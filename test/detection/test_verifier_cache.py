import numpy as np
import pytest

from irst_ros.detection.crops import BATCH
from irst_ros.detection.verifier_cache import HOLD_SECONDS, VerifierCache

COUNT = 3 * BATCH
CANDIDATES = np.array([(20.0 * k, 50, 4, 4, 1, 0) for k in range(COUNT)])
CALM = np.zeros(COUNT, bool)


def filled(log_odds):
    cache, outputs = VerifierCache(), np.arange(COUNT, dtype=float)[:, None]
    cache.keep(CANDIDATES, np.full(COUNT, -1), outputs, np.full(COUNT, log_odds))
    return cache


def test_clear_clutter_keeps_its_own_answer_while_the_camera_pans():
    cache = filled(-6.0)
    cache.advance(np.array([[1, 0, 20.0], [0, 1, 0], [0, 0, 1]]), 0.04)
    entries = cache.look_up(np.add(CANDIDATES, [20, 0, 0, 0, 0, 0]), CALM)
    reused = np.flatnonzero(entries >= 0)
    assert len(reused) == COUNT - BATCH
    assert cache.outputs(entries[reused])[:, 0].tolist() == reused.tolist()


@pytest.mark.parametrize(
    ("log_odds", "seconds", "change", "is_urgent"),
    [
        (0.5, 0.04, 0, CALM),
        (-6.0, HOLD_SECONDS, 0, CALM),
        (-6.0, 0.04, [0, 6, 0, 0, 0, 0], CALM),
        (-6.0, 0.04, [0, 0, 4, 4, 0, 0], CALM),
        (-6.0, 0.04, [0, 0, 0, 0, -2, 0], CALM),
        (-6.0, 0.04, [0, 0, 0, 0, 0, 2], CALM),
        (-6.0, 0.04, 0, ~CALM),
    ],
    ids=["doubtful", "old", "moved", "grown", "cold", "stronger", "urgent"],
)
def test_anything_but_a_recent_clear_unchanged_case_is_verified_again(
    log_odds, seconds, change, is_urgent
):
    cache = filled(log_odds)
    cache.advance(np.eye(3), seconds)
    assert (cache.look_up(np.add(CANDIDATES, change), is_urgent) == -1).all()
