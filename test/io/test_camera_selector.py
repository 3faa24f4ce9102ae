import contextlib
import itertools
from types import SimpleNamespace

import numpy as np
import pytest

from irst_ros import InputError
from irst_ros.io.camera_selector import CameraSelector

IMAGE = SimpleNamespace(header=SimpleNamespace(frame_id="cam"), width=64, height=48)


def used_between_resets(arrivals):
    """From (seconds, camera, sequence number): the cameras of each unbroken run of used frames."""
    selector, used = CameraSelector("/image"), []
    for seconds, camera, number in sorted(arrivals):
        with contextlib.suppress(InputError):
            if selector.accepts(IMAGE, seconds, 2, number):
                used.append((selector.switches, camera))
    return ["".join(c for _, c in run) for _, run in itertools.groupby(used, lambda u: u[0])]


def sending(camera, first_number, start=0.0, fps=30, frames=300):
    jitter = np.random.default_rng(ord(camera)).uniform(0, 0.9 / fps, frames)
    return [(start + k / fps + jitter[k], camera, first_number + k) for k in range(frames)]


@pytest.mark.parametrize("start", [-1, 0, 1])
def test_of_two_like_cameras_the_one_that_has_sent_more_is_used(start):
    runs = used_between_resets(sending("a", 500) + sending("b", 1, start))
    assert runs[-1] == "a" * 300
    assert all(len(set(run)) == 1 for run in runs)


def test_cameras_in_step_give_an_error_and_no_frames():
    selector = CameraSelector("/image")
    assert selector.accepts(IMAGE, 0.0, 2, 7)
    for k in range(1, 90):
        assert not selector.accepts(IMAGE, k / 30, 2, 6 + k)
        with pytest.raises(InputError, match="cannot be told apart"):
            selector.accepts(IMAGE, k / 30 + 0.01, 2, 7 + k)


def test_a_faster_camera_overtakes_without_a_mix():
    runs = used_between_resets(sending("a", 100) + sending("b", 1, fps=60, frames=600))
    assert [set(run) for run in runs[-2:]] == [{"a"}, {"b"}]


def test_a_restarted_camera_is_used_while_its_old_publisher_is_still_listed():
    runs = used_between_resets(sending("a", 1) + sending("b", 1, start=12))
    assert runs == ["a" * 300, "b" * 300]
