import numpy as np
import pytest
from staging import CLEAR_SKY, footage, ids, ordinary, pipeline, score, states, target

from irst_ros import InputError, TrackState


def feed(runner, images, first=0):
    return [runner.process(image, k / 30) for k, image in enumerate(images, first)]


def locked_run(images, x, y, **settings):
    runner = pipeline(**settings)
    track_id = runner.lock(x, y)
    return runner, track_id, feed(runner, images)


def test_the_attention_tracker_alone_follows_a_lock():
    images, labels = ordinary()
    _, track_id, results = locked_run(images, 51, 69, tracker__mode="attention")
    assert ids(results) == {track_id}
    assert score(results, [frame[:1] for frame in labels], start=0).f1 == 1


def test_a_lock_holds_what_the_detector_ignores_until_it_is_released():
    images, labels = footage(target((100, 100), (0, 0), 3, -70), frames=120)
    runner, track_id, results = locked_run(images[:50], 100, 100)
    assert score(results, labels[:50], start=0).f1 == 1
    runner.unlock()
    assert states(feed(runner, images[50:], 50), track_id)[-1] == TrackState.LOST


def test_lock_by_id_or_pixel_and_reset():
    images, _ = ordinary()
    runner = pipeline()
    one, other = feed(runner, images[:20])[-1].detections
    assert runner.lock(track_id=one.track_id) == one.track_id
    assert runner.lock(other.x + 1, other.y) == other.track_id
    assert [t.id for t in runner.process(images[20], 20 / 30).tracks if t.locked] == [
        other.track_id
    ]
    with pytest.raises(InputError, match="no such track"):
        runner.lock(track_id=9999)
    with pytest.raises(InputError, match="outside the image"):
        runner.lock(500, 20)
    runner.reset()
    assert min(ids(feed(runner, images[:20]))) > other.track_id


def test_a_lock_on_blank_sky_is_refused_and_leaves_the_old_lock():
    images, _ = footage(target((50, 70)), sky=1.2, seed=CLEAR_SKY, frames=12)
    with pytest.raises(InputError, match="nothing there stands out"):
        locked_run(images, 140, 40)
    runner, track_id, _ = locked_run(images[:10], 50, 70)
    for x, y in np.random.default_rng(0).uniform(100, 180, (20, 2)):
        with pytest.raises(InputError, match="nothing there stands out"):
            runner.lock(x, y)
    assert [t.id for t in feed(runner, images[10:], 10)[-1].tracks if t.locked] == [track_id]


def test_a_late_click_goes_to_the_track_that_was_there():
    # The second target follows the first, so only the stamp tells which one was meant.
    pair = target((60, 90), (2, 0)), target((36, 90), (2, 0))
    runner = pipeline()
    results = feed(runner, footage(*pair, sky=1.2, speed=0, frames=45)[0])
    follower, leader = sorted(results[23].detections, key=lambda found: found.x)
    assert runner.lock(leader.x, leader.y, stamp=23 / 30) == leader.track_id
    assert runner.lock(leader.x, leader.y) == follower.track_id
    with pytest.raises(InputError, match="no image of the last 5 s has the timestamp"):
        runner.lock(leader.x, leader.y, stamp=99.0)


@pytest.mark.parametrize("mode", ["fused", "attention"])
def test_a_lock_is_found_again_far_away_after_an_occlusion(mode):
    body = target((40, 50), size=7, peak=lambda t: 70 * (not 20 <= t < 40))
    body.path = lambda t: np.array([0.5 * t, 100.0 * (t >= 30)])
    other = target((150, 40), (-0.3, 0), size=1.5)
    images, labels = footage(body, other, sky=1.2, seed=CLEAR_SKY, frames=55)
    _, track_id, results = locked_run(images, 40, 50, tracker__mode=mode)
    assert set(states(results[24:40], track_id)) == {TrackState.COASTING}
    (locked,) = [found for found in results[-1].detections if found.track_id == track_id]
    assert (locked.x, locked.y) == pytest.approx((labels[-1][0].x, labels[-1][0].y), abs=2)


@pytest.mark.parametrize("restart", ["reset", "new size", "frozen"])
def test_a_restart_ends_each_track_once_and_says_that_the_lock_has_gone(restart, caplog):
    images, _ = ordinary()
    runner, _, before = locked_run(images[:20], 50, 70)
    if restart == "reset":
        runner.reset()
    later = {"new size": [x[:160] for x in images[20:30]], "frozen": [images[19]] * 40}
    after = feed(runner, later.get(restart, images[20:30]), 20)
    assert len(ids(before[-1:])) == 2
    for track_id in ids(before[-1:]):
        assert states(after, track_id).count(TrackState.LOST) == 1
    assert caplog.text.count("the lock on track 1 has ended") == 1
