"""Each layout of labels gives the same truth."""

import cv2
import numpy as np
import pytest

from irst_ros import InputError
from irst_ros.io.paths import find_sequences
from irst_ros.io.sequences import open_sequence
from irst_ros.io.truth import Choices, required_labels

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
    truth = required_labels(open_sequence(tmp_path / frames), Choices())
    boxes = {k: [(t.x, t.y, t.width, t.height) for t in here] for k, here in truth.items()}
    assert boxes == {8: [(11.5, 20.5, 4, 2)]}


def test_absent_labels_and_those_of_other_frames_are_errors(tmp_path):
    write_images(tmp_path / "a")
    with pytest.raises(InputError, match=r"no labels; expected a\.csv"):
        required_labels(open_sequence(tmp_path / "a"), Choices())
    (tmp_path / "a.csv").write_text("frame,x,y\n0,1,1\n1,1,1\n")
    with pytest.raises(InputError, match="labels frames 0 to 1, and the sequence has frames 7"):
        required_labels(open_sequence(tmp_path / "a"), Choices())
