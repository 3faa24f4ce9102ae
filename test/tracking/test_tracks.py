import numpy as np
import pytest
from staging import footage, identity_f1, ids, run, score, states, target

from irst_ros import TrackState
from irst_ros.simulation.sprites import Sprite


@pytest.mark.parametrize("sky", [0.0, 1.2])
@pytest.mark.parametrize("sizes", [(2, 2), (1, 5)])
def test_ids_survive_a_crossing(sky, sizes):
    pair = target((56, 80), (1, 0.4), sizes[0]), target((136, 84), (-1, 0.3), sizes[1])
    images, labels = footage(*pair, frames=80, sky=sky)
    results = run(images)
    assert len(ids(results)) == 2
    assert identity_f1(results, labels, start=55) == 1
    assert identity_f1(results, labels) > 0.9


def near(found, label):
    return np.hypot(found.x - label.x, found.y - label.y) < 3


def test_ids_survive_most_crossings_at_any_angle():
    rng, kept = np.random.default_rng(1), 0
    for seed in range(10):
        angles = np.cumsum(rng.uniform((0, 1), (6.3, 5.3)))
        velocities = rng.uniform(0.5, 1.5, (2, 1)) * np.c_[np.cos(angles), np.sin(angles)]
        pair = (target(96 - 35 * velocity, velocity) for velocity in velocities)
        images, labels = footage(*pair, frames=65, sky=1.2 * (seed % 2), seed=seed)
        results = run(images)
        before, after = (
            [d.track_id for t in labels[k] for d in results[k].detections if near(d, t)]
            for k in (18, 59)
        )
        kept += len(before) == 2 and before == after
    assert kept >= 9


@pytest.mark.parametrize("sky", [0.0, 1.2])
def test_an_id_survives_half_a_second_of_occlusion(sky):
    images, labels = footage(
        target((50, 70), peak=lambda t: 60 * (not 30 <= t < 45)), frames=60, sky=sky
    )
    results = run(images)
    (track_id,) = ids(results)
    assert states(results[32:45], track_id) == [TrackState.COASTING] * 13
    assert not ids(results[34:45])
    assert score(results, labels, start=46).f1 == 1


@pytest.mark.parametrize("sky", [0.0, 1.2])
def test_ids_survive_a_jerk_of_40_px(sky):
    pair = target((90, 70)), target((120, 120), (-0.5, 0))
    images, labels = footage(*pair, pan=lambda t: np.array([32, 24]) * (t >= 30), sky=sky, seed=4)
    results = run(images)
    before = ids(results[:30])
    assert len(before) == 2
    assert sum(d.track_id not in before for r in results for d in r.detections) <= 1
    assert identity_f1(results, labels, start=32) > 0.98


def test_size_follows_targets_that_grow_and_shrink_at_once():
    growing = target((50, 60), (0.5, 0.1), 3, growth=lambda t: 5 ** (t / 99))
    shrinking = target((140, 140), (-0.5, 0), 3, growth=lambda t: 5 ** (1 - t / 99))
    for body in (growing, shrinking):  # round, since a soft streak is taken for a cloud
        body.sprite = Sprite(np.random.default_rng(4), 3, 0.6)
    results = run(footage(growing, shrinking, frames=100, sky=1.2)[0])
    assert len(ids(results)) == 2
    for time, result in list(enumerate(results))[25:]:
        found = sorted(result.detections, key=lambda detection: detection.y)
        for detection, body in zip(found, (growing, shrinking), strict=True):
            true_size = body.sprite.extent(body.growth(time)).max()
            assert max(detection.width, detection.height) == pytest.approx(true_size, rel=0.25)


def test_fusion_misses_fewer_weak_targets_than_a_plain_kalman_tracker():
    misses = {"fused": 0, "kalman": 0}
    for seed in range(4):
        fading = [
            target((40, 40 + 35 * k), (0.9, 0.1), peak=lambda t: 50 if t % 40 < 20 else 13)
            for k in range(4)
        ]
        images, labels = footage(*fading, frames=80, seed=seed)
        for mode in misses:
            misses[mode] += score(run(images, tracker__mode=mode), labels).misses
    assert misses["fused"] < misses["kalman"]


def test_a_strong_target_is_reported_from_its_second_frame_and_velocity_leaves_out_the_camera():
    results = run(footage(target((60, 30), (0.8, 0.3), peak=lambda t: 150 * (t >= 20)), speed=1)[0])
    assert [len(result.detections) for result in results[19:22:2]] == [0, 1]
    (track,) = [track for track in results[-1].tracks if track.state == TrackState.CONFIRMED]
    assert track.velocity == pytest.approx((24, 9), abs=4)
    assert track.age == pytest.approx(29 / 30, abs=0.04)
    assert track.signal_to_clutter > 5


def test_a_target_that_leaves_ends_and_returns_with_a_new_id():
    body = target((30, 90))
    body.path = lambda t: np.array([2 * abs(t - 20) - 40, 0])
    results = run(footage(body, speed=0)[0])
    first, second = sorted(ids(results))
    assert ids(results[:15]) == {first}
    assert ids(results[-10:]) == {second}
    assert states(results, first)[-1] == TrackState.LOST
    assert states(results, first).count(TrackState.LOST) == 1


def test_a_track_does_not_stay_on_clutter():
    vanishing = target((60, 100), (1, 0), peak=lambda t: 60 * (t < 40))
    rock = target((100, 100), (0, 0), is_target=False)
    results = run(footage(vanishing, rock, frames=120)[0])
    assert ids(results[30:36])
    assert not ids(results[-30:])


def test_a_target_that_stops_stays_tracked():
    walker = target((50, 100))
    walker.path = lambda t: np.array([min(t, 60), 0])
    images, labels = footage(walker, frames=240, speed=0.2)
    results = run(images[::2], np.arange(120) / 15)
    assert identity_f1(results, labels[::2]) > 0.97
