import pytest
from staging import ordinary, pipeline, run

from irst_ros import InputError, Settings
from irst_ros.detection.architecture import read_detector
from irst_ros.models.weights import write_weights


@pytest.mark.parametrize("value", ["person", " person, ", ["person"], "[person]"])
def test_classes_are_a_list_or_text_with_commas(value):
    assert Settings().updated({"detector.still_targets": value}).detector.still_targets == (
        "person",
    )


def test_a_class_that_the_weights_lack_is_refused():
    with pytest.raises(InputError, match="has not learnt 'deer'; it knows person"):
        pipeline(detector__still_targets="person,deer")


def test_a_class_is_reported_by_name_and_only_when_asked_for(tmp_path):
    """With weights that take every candidate for a person."""
    weights = read_detector()
    tensors = {name: tensor.copy() for name, tensor in weights.tensors.items()}
    tensors["verifier.classifier.4.bias"][1] = 50
    write_weights(path := tmp_path / "eager.safetensors", weights.architecture, tensors)
    for classes, kind in (("", "target"), ("person", "person")):
        settings = {"detector__weights": str(path), "detector__still_targets": classes}
        found = run(ordinary()[0][:15], **settings)[-1].detections
        assert {detection.kind for detection in found} == {kind}
