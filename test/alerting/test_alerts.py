import math
from dataclasses import replace

import numpy as np
import pytest

from irst_ros import Alerts, Result, Settings, Status, Track, TrackState
from irst_ros.alerting import Change
from irst_ros.locating.results import Bearing, Position

TENTATIVE, CONFIRMED, COASTING, LOST = TrackState
START, END = Change
ROOF = "roof pixels 100,0 200,50"


def track(age=5.0, x=10.0, state=CONFIRMED, **more):
    plain = Track(1, state, False, age, x, 20, (0, 0), np.eye(4), 3, 2, 0.9, 5, (0, 0, 9))
    return replace(plain, **more)


def result(*tracks):
    return Result([], list(tracks), Status.RUNNING, (256, 320), np.zeros(2), None, [], 1)


def settings(**values):
    return Settings().updated({name.replace("__", "."): v for name, v in values.items()})


def changes(tracks, **values):
    """The events of one track, by its position in `tracks`."""
    alerts = Alerts(settings(**values))
    return [(k, e.change) for k, t in enumerate(tracks) for e in alerts.update(result(t))]


def towards(azimuth, elevation=5):
    return Bearing(np.zeros(3), math.radians(azimuth), math.radians(elevation), np.eye(2), 0, 0)


def test_one_start_when_old_enough_and_seen_and_one_end_as_last_seen():
    states = TENTATIVE, CONFIRMED, COASTING, CONFIRMED, COASTING, CONFIRMED, COASTING, LOST
    alerts = Alerts(Settings())
    events = [alerts.update(result(track(k / 2, k, state))) for k, state in enumerate(states)]
    assert [len(found) for found in events] == [0, 0, 0, 1, 0, 0, 0, 1]
    assert (events[7][0].change, events[7][0].track.x, events[7][0].duration) == (END, 5, 1)
    assert not alerts.end_all()


@pytest.mark.parametrize(
    ("rule", "passing"),
    [
        ({"alerts__least_size": 4}, {"height": 4}),
        ({"alerts__least_speed": 5}, {"velocity": (3, -4)}),
        (
            {"alerts__classes": "hot_spot", "detector__still_targets": "hot_spot"},
            {"kind": "hot_spot"},
        ),
        ({"zones__include": ROOF}, {"x": 150}),
        ({"zones__exclude": "left pixels 0,0 50,0 0,50"}, {"x": 40}),
        (
            {"zones__include": "all pixels 0,0 320,256", "zones__exclude": "a pixels 0,0 30,30"},
            {"x": 31},
        ),
    ],
)
def test_each_rule(rule, passing):
    assert changes([track()], **rule) == []
    assert changes([track(**passing)], **rule) == [(0, START)]


def test_jitter_is_not_speed_and_an_alert_may_stop_to_hover():
    jitter = [track(k / 30, velocity=(20 * (-1) ** k, 0)) for k in range(90)]
    assert changes(jitter, alerts__least_speed=5) == []
    stopping = [track(k, velocity=(20 * (k < 3), 0)) for k in range(20)]
    assert changes(stopping, alerts__least_speed=5) == [(1, START)]


def test_a_short_crossing_is_one_alert_and_a_stay_ends_it():
    path = [10, 10, 150, 10, 150, 150, 150, 10]
    tracks = [track(age, x) for age, x in enumerate(path)]
    assert changes(tracks, zones__exclude=ROOF) == [(1, START), (5, END), (7, START)]


@pytest.mark.parametrize(("azimuth", "count"), [(175, 1), (-175, 1), (165, 0), (0, 0)])
def test_a_zone_of_angles_reaches_across_the_seam(azimuth, count):
    found = changes([track(bearing=towards(azimuth))], zones__include="aft angles 170,0 190,10")
    assert len(found) == count


@pytest.mark.parametrize("zone", ["yard ground 0,10 5,20", "yard latlon 47,8 48,9"])
def test_zones_on_the_ground(zone):
    inside = Position(np.array([2, 15, 0]), np.eye(3), (47.5, 8.5))
    outside = Position(np.array([15, 2, 0]), np.eye(3), (8.5, 47.5))
    tracks = [track(bearing=towards(0), position=p) for p in (outside, None, inside)]
    assert changes(tracks, ground__model="plane", zones__include=zone) == [(2, START)]


@pytest.mark.parametrize("kind", ["zones__include", "zones__exclude"])
def test_a_zone_that_cannot_be_applied_says_so_and_silences_nothing(kind, caplog):
    assert changes([track(), track()], **{kind: "sky angles 0,0 9,9"}) == [(0, START)]
    assert caplog.text.count("'sky' cannot filter") == 1


def test_a_gap_in_tf_does_not_let_an_excluded_track_out():
    assert not changes([track(bearing=towards(4)), track()], zones__exclude="a angles 0,0 9,9")


def test_starts_and_ends_alternate_whatever_happens():
    random, alerts, open_ids, count = np.random.default_rng(0), Alerts(Settings()), set(), 0
    for frame in range(400):
        alerts.retune(settings(zones__exclude=ROOF * (frame // 50 % 2), alerts__hold_seconds=0.2))
        tracks = [
            track(frame / 10, random.uniform(50, 250), TrackState(random.choice(4)), id=key)
            for key in range(5)
            if random.random() < 0.9
        ]
        for event in alerts.update(result(*tracks)) + (alerts.end_all() if frame == 399 else []):
            assert (event.track.id in open_ids) == (event.change == END)
            open_ids ^= {event.track.id}
            count += 1
        assert alerts.active == open_ids
    assert count > 100
    assert not open_ids
