import itertools

import numpy as np

from irst_ros import Track, TrackState
from irst_ros.locating.results import Position
from irst_ros.tracking.reidentification import Reidentifier

TENTATIVE, CONFIRMED, COASTING, LOST = TrackState


def track(number, east, state=CONFIRMED, kind="person", speed=0.0, variance=1):
    place = Position(np.array([east, 0.0, 0.0]), variance * np.eye(3))
    pixels = 0, 0, (speed, 0), np.eye(4), 8, 8
    return Track(number, state, False, 1, *pixels, 0.1, 5, (0, 0, 9), None, kind, place)


def after_seeing(*places, **more):
    recognition = Reidentifier(itertools.count(100).__next__)
    for state in (CONFIRMED, LOST):
        recognition.update([track(k, east, state, **more) for k, east in enumerate(places, 1)], 2)
    return recognition


def states(recognition, *tracks):
    return [(t.id, t.state) for t in recognition.update(list(tracks), 0.1)]


def test_a_return_takes_its_old_id_and_its_tentative_one_ends():
    recognition = after_seeing(0)
    assert states(recognition, track(7, 2, TENTATIVE)) == [(7, TENTATIVE)]
    assert states(recognition, track(7, 2)) == [(7, LOST), (1, CONFIRMED)]
    assert recognition.own_id(1) == 7
    assert states(recognition, track(7, 2, LOST)) == [(1, LOST)]
    assert len(recognition.places()) == 1


def test_neighbours_keep_apart():
    found = states(after_seeing(0, 2), track(7, 2.9), track(8, 0.9), track(9, 4))
    assert [key for key, state in found if state == CONFIRMED] == [2, 1, 9]


def test_far_places_other_classes_walkers_and_a_reset_give_new_ids():
    (forgetful := after_seeing(0)).forget()
    others = after_seeing(9), after_seeing(0, kind="deer"), after_seeing(0, speed=20), forgetful
    for recognition in others:
        assert states(recognition, track(7, 0)) == [(7, CONFIRMED)]


def test_a_broken_track_hands_its_id_on():
    recognition = Reidentifier(itertools.count(100).__next__)
    states(recognition, track(1, 0))
    assert states(recognition, track(1, 0, COASTING), track(2, 1)) == [
        (2, COASTING),
        (1, CONFIRMED),
    ]


def test_an_id_taken_with_a_vague_position_is_given_back():
    recognition = after_seeing(0)
    assert states(recognition, track(7, 12, variance=25))[-1] == (1, CONFIRMED)
    assert states(recognition, track(7, 12)) == [(1, LOST), (100, CONFIRMED)]
    assert [place.point[0] for place in recognition.places()] == [0, 12]


def test_a_return_whose_class_comes_late_is_listed_under_one_id():
    recognition = after_seeing(0)
    assert states(recognition, track(7, 1, kind="target")) == [(7, LOST), (1, CONFIRMED)]
    assert states(recognition, track(7, 1)) == [(1, CONFIRMED)]
    assert states(recognition, track(7, 1, kind="deer")) == [(1, LOST), (100, CONFIRMED)]


def test_a_target_that_flies_over_a_place_or_stops_there_keeps_its_own_id():
    recognition = after_seeing(0)
    for speed in (20, 0):
        assert states(recognition, track(7, 1, kind="target", speed=speed)) == [(7, CONFIRMED)]
