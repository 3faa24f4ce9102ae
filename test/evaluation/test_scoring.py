import pytest

from irst_ros import Detection
from irst_ros.evaluation.scoring import score_sequence
from irst_ros.io.labels import Label


def at(x, y, track_id=1):
    return Detection(x, y, 2, 2, 0.9, track_id)


@pytest.mark.parametrize(
    ("detections", "labels", "counts"),
    [
        ([at(3, 0)], [Label(0, 0)], (1, 0, 0)),
        ([at(2.2, 2.2)], [Label(0, 0)], (0, 1, 1)),
        ([at(7, 4)], [Label(0, 0, 10, 4)], (1, 0, 0)),
        ([at(0, 4.1)], [Label(0, 0, 10, 4)], (0, 1, 1)),
        ([at(0, 0), at(1, 0)], [Label(0, 0)], (1, 1, 0)),
        ([at(1, 0), at(-2, 0)], [Label(0, 0), Label(4, 0)], (2, 0, 0)),  # greedy would find one
        ([], [], (0, 0, 0)),
    ],
)
def test_matching_worked_by_hand(detections, labels, counts):
    score = score_sequence([(detections, labels)])
    assert (score.hits, score.false_alarms, score.misses) == counts


def test_rates_worked_by_hand():
    truth = [Label(0, 0, track_id="a")]
    found = [[at(0, 0, 1)]] * 3 + [[at(0, 0, 2)], [], [], [at(9, 9, 3)]]
    score = score_sequence((detections, truth) for detections in found)
    assert (score.precision, score.recall, score.f1) == (4 / 5, 4 / 7, 8 / 12)
