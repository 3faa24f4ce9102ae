"""The tracker alone, on scripted measurements."""

import itertools
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irst_ros import Settings, TrackState
from irst_ros.imaging.geometry import translation
from irst_ros.tracking.measurements import Measurement, Scan, Step
from irst_ros.tracking.tracker import Tracker

SERIALS = itertools.count()
seeds = st.integers(0, 2**32)


def spot(x, y, log_odds=5.0, size=3.0):
    return Measurement(next(SERIALS), x, y, 0.25, size, size, 1, log_odds)


def scan(*found, rate=30, uncertainty=0.0):
    return Scan(Step(1 / rate, np.eye(3), 0.2, uncertainty, (512, 640)), list(found))


def confirmed(tracks):
    return {t.id: (t.filter.x, t.filter.y) for t in tracks if t.state == TrackState.CONFIRMED}


def following(**options):
    tracker = Tracker(Settings())
    for k in range(30):
        tracker.replay(scan(spot(100 + k, 100), **options))
    return tracker


def busy_scans(seed, frames=30):
    """Targets that come, cross and go, among clutter, from a camera of uneven rate."""
    rng = np.random.default_rng(seed)
    starts, velocities = rng.uniform(0, 90, (5, 2)), rng.normal(0, 1, (5, 2))
    for k in range(frames):
        found = [spot(*p, rng.normal(3, 3)) for p in starts + k * velocities if rng.random() < 0.8]
        found += [spot(*rng.uniform(0, 120, 2), rng.normal(-1, 2)) for _ in range(rng.poisson(2))]
        yield scan(*found, rate=rng.choice([5, 30, 30, 100]), uncertainty=rng.choice([0, 0, 0.9]))


@given(seeds)
def test_the_same_scene_gives_the_same_tracks_at_any_rate(seed):
    rng = np.random.default_rng(seed)
    starts = np.array([[150, 150], [450, 350]]) + rng.normal(0, 20, (2, 2))
    velocities, log_odds = rng.uniform(-25, 25, (2, 2)), rng.uniform(2.5, 6)
    times = []
    for rate in (9, 30, 100):
        tracker, first, lost = Tracker(Settings()), {}, {}
        for time in np.arange(0, 2.6, 1 / rate):
            seen = (starts + time * velocities)[: 2 if time < 1 else 1]
            tracks = tracker.replay(scan(*(spot(*p, log_odds) for p in seen), rate=rate))
            first = dict.fromkeys(confirmed(tracks), time) | first
            lost |= {t.id: time for t in tracks if t.state == TrackState.LOST}
        assert (set(first), set(lost)) == ({1, 2}, {2})
        assert confirmed(tracks)[1] == pytest.approx(seen[0], abs=0.1)
        times.append([first[1], first[2], lost[2]])
    assert np.ptp(times, axis=0).max() < 0.25


@given(st.floats(-12, 3), st.floats(-6, 6), st.integers(1, 20))
def test_a_weak_measurement_is_never_worse_than_none(log_odds, offset, frames):
    without, weak = following(), following()
    for k in range(30, 30 + frames):
        without.replay(scan())
        weak.replay(scan(spot(100 + k, 100 + offset, log_odds)))
        assert weak.tracks[0].id == without.tracks[0].id == 1
        assert weak.tracks[0].score >= without.tracks[0].score - 1e-9


@given(seeds)
def test_each_id_is_lost_once_and_covariances_stay_positive_definite(seed):
    tracker, lost, met = Tracker(Settings().updated({"tracker.max_tracks": 6})), Counter(), set()
    for k, one in enumerate([*busy_scans(seed), scan()]):
        if k in (17, 30):
            tracker.end_all()
        for track in tracker.replay(one):
            assert not lost[track.id]
            assert np.linalg.eigvalsh(track.filter.covariance()).min() > 0
            lost[track.id] += track.state == TrackState.LOST
            met.add(track.id)
    assert met
    assert all(lost[track_id] == 1 for track_id in met)


@given(seeds)
def test_the_order_of_tracks_does_not_matter(seed):
    plain, shuffled, rng = Tracker(Settings()), Tracker(Settings()), np.random.default_rng(seed)
    for one in busy_scans(seed):
        rng.shuffle(shuffled.tracks)
        expected, given_ = (
            {t.id: (t.state, t.filter.x, t.score) for t in tracker.replay(one)}
            for tracker in (plain, shuffled)
        )
        assert given_ == expected


@pytest.mark.parametrize(("uncertainty", "keeps_id"), [(0.0, False), (0.9, True)])
def test_a_jump_is_the_same_target_only_where_the_cameras_motion_is_in_doubt(uncertainty, keeps_id):
    tracker = following(uncertainty=uncertainty)
    for k in range(30, 60):
        tracks = tracker.replay(scan(spot(100 + k, 154), uncertainty=uncertainty))
    assert list(confirmed(tracks)) == [1 if keeps_id else 2]


def test_specks_that_last_one_frame_start_no_track_but_a_target_among_them_does():
    rng, tracker, reported = np.random.default_rng(0), Tracker(Settings()), Counter()
    for k in range(90):
        specks = [spot(*rng.uniform(0, 500, 2), 2.5) for _ in range(20)]
        tracks = tracker.replay(scan(spot(50 + k, 80, 4.0), *specks))
        reported.update(list(confirmed(tracks)))
    ((_, longest),) = reported.most_common(1)
    assert longest > 80
    assert reported.total() - longest < 5


def test_a_slew_of_half_the_picture_keeps_the_id_on_a_bare_sky():
    tracker = following(uncertainty=0.9)
    for k in range(30, 40):
        tracks = tracker.replay(scan(spot(420 + k, 90), uncertainty=0.9))
    assert list(confirmed(tracks)) == [1]


def test_no_track_leaps_as_after_a_slew_while_the_rest_of_a_swarm_stays_in_place():
    tracker = Tracker(Settings())
    for k in range(40):
        swarm = [spot(100 + k, 100 + 40 * row) for row in range(6)]
        tracks = tracker.replay(scan(*swarm, spot(100 + k + 150 * (k > 30), 400), uncertainty=0.3))
    assert list(confirmed(tracks)) == [1, 2, 3, 4, 5, 6, 8]


@pytest.mark.parametrize(("seconds", "track_id"), [(1, 2), (8, 1)])
def test_a_target_that_was_followed_for_long_may_be_hidden_for_longer(seconds, track_id):
    tracker = Tracker(Settings())
    for time in np.arange(-seconds, 2.5, 1 / 30):
        tracks = tracker.replay(scan(*[spot(300 + 20 * time, 200)] * (not 0 < time < 2)))
    assert list(confirmed(tracks)) == [track_id]


def test_targets_that_give_one_wide_measurement_are_both_followed_through_it():
    tracker = Tracker(Settings())
    for k in range(-40, 40):
        places = [(300 + 0.6 * k, 200), (300 - 0.6 * k, 206)]
        found = [spot(*place, size=18) for place in places]
        if abs(1.2 * k) < 20:
            found = [replace(spot(300, 203), width=18 + abs(1.2 * k), height=24)]
        shown = confirmed(tracker.replay(scan(*found)))
        if k > -30:
            assert list(shown) == [1, 2]
            np.testing.assert_allclose(list(shown.values()), places, atol=3)


def test_a_motor_of_a_large_target_starts_no_track_of_its_own():
    tracker = Tracker(Settings())
    for k in range(20):
        motor = [spot(230 + k, 190)] * (k > 5)
        tracks = tracker.replay(scan(spot(200 + k, 200, size=80), *motor))
    assert list(confirmed(tracks)) == [1]


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("has_stopped", "x"), [(False, 230), (True, 160)])
def test_a_lock_leaves_clutter_for_the_target_but_stays_on_one_that_stopped(has_stopped, x, sign):
    tracker = Tracker(Settings())
    for k in range(60):
        tracker.replay(scan(spot(100 + k, 100, 7.0)))
    tracker.lock(1)
    for _ in range(45 * has_stopped):
        tracker.replay(scan(spot(160, 100, 7.0)))
    for k in range(71):
        alike = replace(spot(160, 100, -6.0), similarity={tracker.tracks[0].latest.serial: 4.0})
        again = replace(spot(160 + k, 100, 7.0), sign=sign)
        tracks = tracker.replay(scan(alike, *[again] * (k > 55)))
    (locked,) = [track for track in tracks if track.locked]
    assert (locked.id, locked.filter.x) == (1, pytest.approx(x, abs=2))


def test_a_cold_track_turns_hot_only_on_clear_measurements():
    tracker = Tracker(Settings())
    for k in range(30):
        tracker.replay(scan(replace(spot(100 + k, 100), sign=-1)))
    (track,) = tracker.replay(scan(spot(130, 100, log_odds=0.0)))
    assert (track.latest.sign, track.roi().sign) == (1, -1)
    for k in range(31, 40):
        (track,) = tracker.replay(scan(spot(100 + k, 100)))
    assert track.roi().sign == 1


@pytest.mark.parametrize(("speed", "is_reported"), [(0.0, True), (80.0, False)])
def test_a_new_weak_track_is_doubted_where_the_scenery_slides(speed, is_reported):
    tracker, background_flow = Tracker(Settings()), np.tile((0, speed), (8, 1))
    for k in range(12):
        tracks = tracker.replay(
            scan(replace(spot(100 + k, 100, 1.8), background_flow=background_flow))
        )
    assert bool(confirmed(tracks)) == is_reported


@pytest.mark.parametrize(("kind", "count"), [("target", 2), ("person", 1)])
def test_two_tracks_share_a_wide_measurement_unless_it_has_a_class(kind, count):
    tracker = Tracker(Settings())
    for k in range(30):
        tracker.replay(scan(spot(100, 100, size=12), spot(140 - k, 100, size=12)))
    for _ in range(20):
        tracks = tracker.replay(scan(replace(spot(104, 100, size=20), kind=kind)))
    assert sum(track.confidence > 0.5 for track in tracks) == count


def test_a_dark_speck_on_the_sensor_starts_no_track_after_a_jerk():
    tracker, shifts = Tracker(Settings()), [0, 0, 4, *[0] * 40]
    for shift in shifts:
        step = Step(1 / 25, translation(shift, 0), 0.5, 0.0, (512, 640))
        speck = replace(spot(400, 325, 1.3 if shift else 2.2), sign=-1)
        assert not confirmed(tracker.replay(Scan(step, [speck])))


@pytest.mark.parametrize(
    ("layer", "changes", "is_reported"),
    [
        ((0, 30), {}, True),
        ((30, 0), {}, False),
        ((30, 0), {"looks_airborne": True}, True),
        ((30, 0), {"kind": "person"}, True),
    ],
)
def test_a_new_track_that_moves_as_a_distant_layer_does_is_doubted(layer, changes, is_reported):
    tracker, layers = Tracker(Settings()), np.array([(0, 0), layer])
    for k in range(30):
        found = replace(spot(100 + k, 100, 2.4), **changes)
        tracks = tracker.replay(scan(found)._replace(layers=layers))
    assert (tracks[0].confidence > 0.5) == is_reported
