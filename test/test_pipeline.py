import itertools
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from staging import CLEAR_SKY, footage, ids, ordinary, pipeline, positions, run, score, target

from irst_ros import InputError, Status
from irst_ros.io.frame import Frame
from irst_ros.io.labels import Labels
from irst_ros.running import process_all
from irst_ros.simulation.silhouettes import Silhouette, draw_shape
from irst_ros.simulation.trials import trial


def test_finds_targets_from_a_moving_camera_to_a_fraction_of_a_pixel():
    images, labels = ordinary()
    results = run(images)
    assert score(results, labels).f1 > 0.98
    errors = [
        min(np.hypot(d.x - t.x, d.y - t.y) for t in truth)
        for result, truth in zip(results, labels, strict=True)
        for d in result.detections
    ]
    assert np.median(errors) < 0.5
    assert (results[0].status, results[-1].status) == (Status.WARMING_UP, Status.RUNNING)


@pytest.mark.parametrize("size", [0.5, 3, 12, 28])
@pytest.mark.parametrize("speed", [0.0, 1.0])
def test_finds_a_hovering_target_of_any_size_against_the_sky(size, speed):
    rng, body = np.random.default_rng(0), target((96, 90), (0, 0), size)
    if size > 8:  # a soft streak of this size is taken for a cloud
        body.sprite = Silhouette(rng, size, 0.7, draw_shape(rng, "multirotor"))
    images, labels = footage(body, sky=1.2, speed=speed, frames=40, seed=CLEAR_SKY)
    results = run(images)
    for result, (truth,) in zip(results[25:], labels[25:], strict=True):
        (found,) = result.detections
        assert np.hypot(found.x - truth.x, found.y - truth.y) < 1 + size / 6


def test_clutter_alone_starts_no_track():
    images, _ = footage(frames=90, speed=1.5)
    assert not ids(run(images))


def test_output_is_causal_and_repeatable():
    images, _ = ordinary()
    assert positions(run(images[:25])) == positions(run(images))[:25]


@pytest.mark.parametrize("shape", [(1, 1), (3, 50), (17, 9), (120, 160), (121, 163)])
def test_any_frame_size_works(shape):
    images = np.random.default_rng(0).integers(100, 110, (12, *shape), np.uint8)
    assert run(images)[-1].heatmap.scores().shape == shape


def test_a_size_that_needs_padding_finds_the_same_targets():
    images, labels = ordinary()
    assert score(run([image[:-3, :-5] for image in images]), labels).f1 > 0.98


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (np.zeros((0, 5)), "empty"),
        (np.zeros(5), "H×W"),
        (np.zeros((8, 8, 2)), "channels"),
        (np.full((8, 8), np.nan), "finite"),
        (np.broadcast_to(np.uint8(0), (4097, 4096)), "limit is 4096×4096"),
        ([[1, 2]], "NumPy array"),
    ],
)
def test_a_bad_frame_is_refused_and_costs_nothing(image, cause):
    images, _ = ordinary()
    runner = pipeline()
    results = [runner.process(good, k / 30) for k, good in enumerate(images[:15])]
    with pytest.raises(InputError, match=cause):
        runner.process(image, 0.49)
    results.append(runner.process(images[15], 0.5))
    assert positions(results) == positions(run(images[:16]))


@pytest.fixture(scope="module")
def shared_runner():
    return pipeline()


@settings(max_examples=40)
@given(
    arrays.arrays(
        st.sampled_from(["u1", "u2", "i4", "f4", "f8", ">u2"]),
        st.sampled_from([(9, 12), (24, 24, 3)]),
    ),
    st.floats(),
)
def test_any_pixels_and_stamp_give_finite_results_or_a_clear_error(shared_runner, image, stamp):
    try:
        result = shared_runner.process(image, stamp)
    except InputError as error:
        assert "finite" in str(error)
    else:
        assert np.isfinite(result.heatmap.cells).all()
        assert all(np.isfinite([t.x, t.y, t.score]).all() for t in result.tracks)


def test_a_blank_picture_is_blind():
    assert run([np.full((64, 64), 7, np.uint8)])[0].status == Status.BLIND


def test_past_the_limits_the_strongest_are_kept_with_one_warning(caplog):
    bodies = [target((30 + 40 * k, 60), peak=150 if k == 2 else 14) for k in range(4)]
    images, labels = footage(*bodies, sky=1.2, frames=20)
    (found,) = run(images, tracker__max_tracks=1)[-1].detections
    assert abs(found.x - labels[-1][2].x) < 1
    assert len(run(images, detector__max_candidates=2, tracker__mode="none")[-1].detections) == 2
    assert caplog.text.count("max_tracks") == caplog.text.count("max_candidates") == 1


def test_only_thresholds_change_between_frames():
    runner = pipeline(tracker__mode="none")
    images, _ = footage(target((96, 90)), sky=1.2, frames=2, seed=CLEAR_SKY)
    assert runner.process(images[0], 0).detections
    runner.retune(runner.settings.updated({"detector.threshold": 0.9999}))
    assert not runner.process(images[1], 0.1).detections
    with pytest.raises(InputError, match="window_seconds cannot change"):
        runner.retune(runner.settings.updated({"detector.window_seconds": 5}))


def test_overlapping_the_stages_changes_no_result():
    images = ordinary()[0]
    images = [*images[:30], images[29], images[30][:-8], *images[31:]]  # a repeat, and two restarts
    frames = [Frame(k, k / 30, image) for k, image in enumerate(images)]
    overlapped = [result for _, result in process_all(pipeline(), frames)]
    for one, other in zip(overlapped, run(images), strict=True):
        # On some processors, the last digits differ from run to run.
        rows = ([astuple(d)[:6] for d in result.detections] for result in (one, other))
        np.testing.assert_allclose(*rows, atol=1e-3)
    assert overlapped[-1].detections


def test_nearly_all_of_a_formation_is_measured_within_five_frames():
    """The proposer is unsure of most of them."""
    frames = itertools.islice(trial("formation", 102).frames(Labels()), 6)
    last = run([frame.image for frame in frames])[-1]
    assert sum(m.log_odds > 1 for m in last.scan.measurements) > 80
