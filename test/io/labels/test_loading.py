"""Each layout of labels gives the same truth."""

import json

import cv2
import numpy as np
import pytest
from filming import ramps, write_video

from irst_ros import InputError
from irst_ros.io.labels import Label
from irst_ros.io.labels.loading import labels_of, required_labels
from irst_ros.io.paths import find_sequences
from irst_ros.io.sequences import ReadOptions, open_sequence

# A box of 4×2 pixels from column 10 and row 20, in the second image, which is called 8.
CSV = "frame,x,y,w,h\n8,11.5,20.5,4,2\n"
MOT = "2,1,11,21,4,2,1,-1,-1\n2,2,5,5,4,2,0,-1,-1\n"


def write_images(folder, level=0):
    folder.mkdir(parents=True)
    for number in (7, 8):
        image = np.zeros((32, 32), np.uint8)
        image[20:22, 10:14] = level * (number == 8)
        cv2.imwrite(str(folder / f"{number}.png"), image)


@pytest.mark.parametrize(
    ("frames", "labels", "content"),
    [
        ("a", "a.csv", CSV),
        ("a", "data_label/a.csv", CSV),
        ("a", "a.txt", MOT),
        ("a/img1", "a/gt/gt.txt", MOT),
        ("a", "a_masks", 255),
        ("a", "data_label/a", 1),
        ("a/images", "a/masks", 255),
    ],
)
def test_each_layout(tmp_path, frames, labels, content):
    write_images(tmp_path / frames)
    if isinstance(content, str):
        (tmp_path / labels).parent.mkdir(exist_ok=True)
        (tmp_path / labels).write_text(content)
    else:
        write_images(tmp_path / labels, content)
    assert find_sequences([tmp_path]) == [tmp_path / frames]
    truth = required_labels(open_sequence(tmp_path / frames), ReadOptions())
    boxes = {k: [(t.x, t.y, t.width, t.height) for t in here] for k, here in truth.items()}
    assert boxes == {8: [(11.5, 20.5, 4, 2)]}


def test_absent_labels_and_those_of_other_frames_are_errors(tmp_path):
    write_images(tmp_path / "a")
    with pytest.raises(InputError, match=r"no labels; expected a\.csv"):
        required_labels(open_sequence(tmp_path / "a"), ReadOptions())
    (tmp_path / "a.csv").write_text("frame,x,y\n0,1,1\n1,1,1\n")
    with pytest.raises(InputError, match="labels frames 0 to 1, and the sequence has frames 7"):
        required_labels(open_sequence(tmp_path / "a"), ReadOptions())


@pytest.fixture
def truth_of(tmp_path):
    video = write_video(tmp_path / "a.mp4", ramps(10))

    def truth_of(rows, name="a.csv", header="frame,x,y"):
        (tmp_path / name).write_text("\n".join([header, *(",".join(map(str, r)) for r in rows)]))
        return required_labels(open_sequence(video), ReadOptions())

    return truth_of


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([(1000 + k, 9, 9) for k in range(10)], "1000 to 1009, and the sequence has frames 0 to 9"),
        ([(1 + k, 9, 9) for k in range(10)], "subtract 1"),
        ([(k, 0.5, 0.25) for k in range(10)], "multiply x and w by 64, and y and h by 48"),
        ([(k, 20 * k, 9) for k in range(10)], "6 of 10 labels lie outside the 64×48 image"),
    ],
)
def test_labels_that_cannot_fit_say_why(truth_of, rows, cause):
    with pytest.raises(InputError, match=cause):
        truth_of(rows)


def test_labels_that_are_only_doubtful_give_warnings(truth_of, caplog):
    assert len(truth_of([(k, 6 * k, 9) for k in range(13)])) == 13
    assert "skipping the labels of 3 frames" in caplog.text
    assert "1 of 13 labels lie outside" in caplog.text
    truth_of([(0, 0, 5, 5, 2, 2, 1, 1)], header="frame,stamp,x,y,w,h,score,track_id")
    assert "written by `irst detect`" in caplog.text


def test_boxes_to_ignore_come_with_the_labels_or_alone(truth_of, tmp_path):
    truth_of([(0, 5, 5)])
    labels = truth_of([(3, 9, 8, 4, 2), (11, 900, 8, 4, 2)], "a.ignore.csv", "frame,x,y,w,h")
    assert labels == {0: [Label(5, 5)]}
    assert labels.ignored == {3: [Label(9, 8, 4, 2)], 11: [Label(900, 8, 4, 2)]}
    (tmp_path / "a.csv").unlink()
    alone = labels_of(open_sequence(tmp_path / "a.mp4"), ReadOptions())
    assert (alone, alone.ignored) == ({}, labels.ignored)


@pytest.mark.parametrize(
    ("frames", "mask"),
    [
        (["ant", "bee", "cat"], "bee"),
        (["ant", "bee", "cat"], "bee_mask"),
        (["1700000000.1", "1700000000.133333", "1700000000.2"], "1700000000.133333"),
        (["1_9", "2_1", "2_2"], "label_2_1"),
        (["cam2_0", "cam2_1", "cam2_2"], "001"),
    ],
)
def test_masks_pair_by_name_when_only_some_frames_have_one(tmp_path, frames, mask):
    for folder, names in (("a", frames), ("a_masks", [mask])):
        (tmp_path / folder).mkdir()
        for name in names:
            cv2.imwrite(str(tmp_path / folder / f"{name}.png"), np.ones((8, 8), np.uint8))
    assert list(required_labels(open_sequence(tmp_path / "a"), ReadOptions())) == [1]
    cv2.imwrite(str(tmp_path / "a_masks" / f"{mask}.png"), np.ones((16, 16), np.uint8))
    with pytest.raises(InputError, match="the mask is 16×16, and its frame 8×8"):
        required_labels(open_sequence(tmp_path / "a"), ReadOptions())


@pytest.mark.parametrize(
    ("frames", "labels", "kind"),
    [
        ("set/a", "set/labels/8.txt", "YOLO"),
        ("set/JPEGImages", "set/Annotations/8.xml", "Pascal VOC"),
        ("set/a", "set/annotations/instances_val.json", "COCO"),
    ],
)
def test_a_set_with_unread_labels_does_not_pass_for_one_without_targets(
    tmp_path, frames, labels, kind
):
    write_images(tmp_path / frames)
    assert labels_of(open_sequence(tmp_path / frames), ReadOptions()) is None
    (tmp_path / labels).parent.mkdir(parents=True, exist_ok=True)
    coco = json.dumps({"images": [{"file_name": "8.png"}], "annotations": []})
    (tmp_path / labels).write_text(coco if kind == "COCO" else "0 0.5 0.5 0.1 0.1")
    with pytest.raises(InputError, match=f"holds {kind} labels"):
        labels_of(open_sequence(tmp_path / frames), ReadOptions())
