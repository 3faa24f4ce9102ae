import numpy as np
import pytest
from staging import ids, pipeline, run, standing

from irst_ros import InputError, Settings


@pytest.mark.parametrize("value", ["person", " person, ", ["person"], "[person]"])
def test_classes_are_a_list_or_text_with_commas(value):
    assert Settings().updated({"detector.still_targets": value}).detector.still_targets == (
        "person",
    )


def test_a_class_that_the_weights_lack_is_refused():
    with pytest.raises(InputError, match="was not trained on 'deer'; it knows person"):
        pipeline(detector__still_targets="person,deer")


PLACES = np.array([(40, 50), (100, 70), (109, 71)])


def test_people_at_rest_are_reported_by_name_and_only_when_asked_for():
    """Two of them stand shoulder to shoulder."""
    noise = np.random.default_rng(0).normal(0, 1.5, (15, 128, 160))
    images = standing(PLACES) + noise
    assert not ids(run(images))
    found = sorted(run(images, detector__still_targets="person")[-1].detections, key=lambda d: d.x)
    assert [detection.kind for detection in found] == ["person"] * 3
    np.testing.assert_allclose([(d.x, d.y) for d in found], PLACES, atol=3)


def test_a_walker_is_one_track_that_does_not_lag():
    path = [(30 + 1.5 * k, 60) for k in range(45)]
    results = run([standing([place]) for place in path], detector__still_targets="person")
    assert len(ids(results)) == 1
    for result, (x, _) in zip(results[15:], path[15:], strict=True):
        (walker,) = result.detections
        assert (walker.kind, walker.x) == ("person", pytest.approx(x, abs=1.2))
