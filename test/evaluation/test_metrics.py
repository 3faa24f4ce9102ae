"""Every expected figure here was worked out by hand."""

import numpy as np
import pytest

from irst_ros import Detection
from irst_ros.evaluation import identity
from irst_ros.evaluation.calibration import FalseTracks
from irst_ros.evaluation.locking import first_target
from irst_ros.evaluation.metrics import measure
from irst_ros.evaluation.outcome import Outcome
from irst_ros.io.labels import Label, Labels

TRUTH = [Label(10, 10, track_id="a")]
needs_trackeval = pytest.mark.skipif(not identity.IS_AVAILABLE, reason="TrackEval is absent")


def at(x, score=0.9, track_id=1):
    return Detection(x, 10, 2, 2, score, track_id)


def outcome(*frames, image=None):
    """One frame a second."""
    made = Outcome(3.0)
    for number, frame in enumerate(frames):
        made.add(number, number, image, *frame)
    return made


def test_counts_rates_and_times():
    metrics = measure(
        [
            outcome(
                ([], TRUTH),
                ([], TRUTH),
                ([at(11, 0.9)], TRUTH),
                ([at(12, 0.6), at(40, 0.7, 2)], TRUTH),
                ([at(10, 0.8)], TRUTH),
                ([at(40, 0.5, 2)], []),
                ([], []),
                ([], []),
            )
        ]
    )
    expected = {
        "hits": 3,
        "false_alarms": 2,
        "misses": 2,
        "f1": 0.6,
        "pd": 0.6,
        "fa": 0.4,
        "sensitivity": 3 / 5,
        "specificity": 2 / 3,
        "accuracy": 5 / 8,
        "average_precision": (1 + 1 + 3 / 4) / 5,  # by score: hit, hit, false, hit, false
        "best_f1": 6 / 9,
        "position_error": 1.0,
        "seconds": 8,
        "false_tracks": 1,
        "false_tracks_per_minute": 7.5,
        "false_tracks_per_hour": 450,
        "time_to_first_detection": 2,
    }
    assert {name: metrics[name] for name in expected} == pytest.approx(expected)


def test_counts_are_pooled_and_not_averaged():
    short, long = outcome(([], TRUTH)), outcome(*[([at(10)], TRUTH)] * 9)
    metrics = measure([short, long])
    assert (metrics["recall"], metrics["targets"], metrics["targets_never_found"]) == (0.9, 2, 1)


def test_an_unmatched_detection_in_an_ignore_box_counts_for_nothing():
    boxes = [Label(10, 10, 4, 4), Label(40, 10, 6, 6)]
    kept = [at(10), at(45.1, 0.5, 4)]  # a hit inside a box, and one just outside a grown box
    ignored = [at(12, 0.8, 2), at(45, 0.95, 3)]
    found, plain = outcome((kept + ignored, TRUTH, boxes)), outcome((kept, TRUTH))
    metrics = measure([found])
    assert (metrics["hits"], metrics["false_alarms"], metrics["false_tracks"]) == (1, 1, 1)
    assert metrics == measure([plain])
    assert identity.pooled([identity.count(found)]) == identity.pooled([identity.count(plain)])


def test_reliability_gives_each_bin_of_scores_its_precision():
    found = [at(10, 1.0), at(10, 0.9), at(10, 0.95), at(40, 0.95), at(40, 0.3)]
    bins = measure([outcome(*(([one], TRUTH) for one in found))])["reliability"]
    filled = [list(row.values()) for row in bins if row["detections"]]
    assert filled == [[0.3, 0.4, 1, 0.3, 0], [0.9, 1, 4, pytest.approx(0.95), 0.75]]


@pytest.mark.parametrize("ids", [("a", "b"), ("", "")])
def test_a_lock_is_scored_against_its_own_target_alone(ids):
    mine = {k: [Label(10 + k, 10, track_id=ids[0])] for k in range(3)}
    other = Label(30, 10, track_id=ids[1])
    labels = Labels({0: [*mine[0], other], 1: [other, *mine[1]], 2: [other, *mine[2]]})
    assert first_target(labels) == mine


def test_what_is_undefined_is_none():
    metrics = measure([outcome(([], []), ([], []))])
    undefined = ("sensitivity", "average_precision", "position_error", "time_to_first_detection")
    assert [metrics[name] for name in undefined] == [None] * 4


def test_the_papers_signal_to_clutter_ratio():
    image = np.zeros((30, 30), np.uint8)
    image[9:12, 9:12] = 100  # a hundredth of the picture: mean 1, deviation √99
    scored = outcome(([at(10)], TRUTH), ([], TRUTH), image=image)
    assert scored.labels[0].global_scr == pytest.approx(99**0.5)
    filled = [row for row in measure([scored])["recall_by_global_scr"] if row["labels"]]
    assert filled == [{"from": 5, "to": 10, "labels": 2, "recall": 0.5}]


@needs_trackeval
def test_an_id_switch_halfway():
    frames = [([at(10, track_id=1 + k // 2)], TRUTH) for k in range(4)]
    # Every frame is detected, and each hit's track covers half of the target's life.
    expected = {"hota": (1 * 0.5) ** 0.5, "idf1": 0.5}
    assert identity.pooled([identity.count(outcome(*frames))]) == pytest.approx(expected)


@needs_trackeval
def test_idf1_with_misses_and_a_false_track():
    found = [[at(10)]] * 3 + [[at(10, track_id=2)], [], [], [at(40, track_id=3)]]
    counted = identity.count(outcome(*((detections, TRUTH) for detections in found)))
    assert identity.pooled([counted])["idf1"] == 6 / 12


@needs_trackeval
def test_labels_without_ids_give_no_identity_metrics():
    counted = identity.count(outcome(([at(10)], [Label(10, 10)])))
    assert identity.pooled([counted]) == {"hota": None, "idf1": None}


@pytest.mark.parametrize(
    ("hours", "choice"),
    [(1.0, (0.8, True)), (0.1, (0.86, False))],  # one event allows 4.74, and none 3.00
)
def test_calibration_takes_the_lowest_threshold_that_the_footage_supports(hours, choice):
    tracks = FalseTracks(3600 * hours)
    tracks.counts |= {0.5: 0, 0.6: 9, 0.7: 2, 0.8: 1}
    assert tracks.choose(5, usual=0.7) == choice
