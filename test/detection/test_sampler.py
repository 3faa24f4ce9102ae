import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irst_ros.detection.architecture import Architecture
from irst_ros.detection.history import History
from irst_ros.detection.sampler import mutual_information, sample_frames
from irst_ros.imaging.front_end import FrontEnd
from irst_ros.imaging.geometry import translation
from irst_ros.imaging.motion import Motion
from irst_ros.settings import DetectorSettings, InputSettings


def test_mutual_information_of_equal_and_of_independent_pictures():
    halves = np.array([[0, 0], [255, 255]], np.uint8)
    assert mutual_information(halves, halves) == pytest.approx(np.log(2))
    assert mutual_information(halves, halves.T.copy()) == pytest.approx(0, abs=1e-6)


def test_equal_scores_sample_uniformly():
    assert sample_frames(np.ones(16), 4) == [2, 6, 10, 16]


def test_samples_gather_where_the_picture_changes():
    information = np.ones(20)
    information[10:16] = 0.1
    assert all(10 <= pick <= 16 for pick in sample_frames(information, 4)[:-1])


@given(st.lists(st.floats(0, 4), min_size=1, max_size=30), st.integers(2, 8), st.booleans())
def test_picks_are_ordered_and_only_the_last_is_the_newest(information, count, is_random):
    picks = sample_frames(
        np.array(information), count, np.random.default_rng(0) if is_random else None
    )
    assert len(picks) == count
    assert picks == sorted(picks)
    assert picks[-2] < picks[-1] == len(information)


def fill(frames, step=0, budget=2**30, rate=30):
    """The features of each frame are its number."""
    history = History(DetectorSettings(), Architecture(), (64, 64), budget)
    blank = FrontEnd(InputSettings(), None, (64, 64))(np.zeros((64, 64), np.float32))
    for number in range(frames):
        references = history.advance(blank, Motion(translation(step, 0), 1), 1 / rate)
        history.add(number)
    return history, references


@pytest.mark.parametrize("rate", [9, 30, 100])
def test_references_lie_as_many_seconds_back_at_any_rate(rate):
    assert [reference.features for reference in fill(1)[1]] == [None] * 8
    history, references = fill(7 * rate, rate=rate)
    unaligned, oldest, *sampled, local, recent, previous = (
        (7 * rate - 1 - reference.features) / rate for reference in references
    )
    gap = max(1 / rate, 1 / 30)
    assert [unaligned, *sampled, recent] == pytest.approx([0.33, 0.58, 0.42, 0.25, 0.12], abs=gap)
    assert 2.6 <= oldest <= 3.2 + gap
    assert local == recent
    assert 0 < previous <= gap
    assert len(history) <= 30


def test_frames_that_no_longer_overlap_are_not_used():
    for features, to_source, _ in fill(50, step=5)[1][1:]:
        assert to_source[0, 2] == 5 * (49 - features) <= 25


@pytest.mark.parametrize("frames", [1, 5, 12])
def test_the_cache_keeps_to_its_budget(frames):
    assert len(fill(300, budget=frames * 4 * 64 * 64)[0]) <= frames
