"""COCO, YOLO and Anti-UAV labels, as their tools lay them out."""

import json

import cv2
import numpy as np
import pytest
from filming import ramps, write_video

from irst_ros import InputError
from irst_ros.io.labels import UNLABELLED, Label
from irst_ros.io.labels.loading import labels_of, required_labels
from irst_ros.io.paths import find_sequences
from irst_ros.io.sequences import ReadOptions
from irst_ros.io.stills import Stills, open_footage

# A box of 8×4 pixels from column 12 and row 20, in the second of two 64×32 images.
DEER = Label(15.5, 21.5, 8, 4, kind="roe_deer")
NAMES = ("frame_000000.png", "frame_000001.png")
YOLO, POLYGON = "1 0.25 0.6875 0.125 0.125", "1 .1875 .625 .3125 .625 .3125 .75 .1875 .75"
LIST, YAML = "car\r\nRoe Deer\r\n\r\n", "nc: 2\nnames: ['car', 'Roe Deer']"
CVAT_YAML = "names:\n  0: car\n  1: roe deer\npath: ."


def coco(prefix="", names=NAMES, **changes):
    images = [
        {"id": k, "file_name": prefix + name, "width": 64, "height": 32}
        for k, name in enumerate(names)
    ]
    found = {"id": 1, "image_id": 1, "category_id": 5, "bbox": [12, 20, 8, 4], "iscrowd": 0}
    categories = [{"id": 0, "name": "animals"}, {"id": 5, "name": "Roe Deer"}]
    return json.dumps(
        {"images": images, "categories": categories, "annotations": [found | changes]}
    )


def write(root, folder, files, names=NAMES):
    (root / folder).mkdir(parents=True)
    for k, name in enumerate(names):
        cv2.imwrite(str(root / folder / name), ramps(2, (32, 64))[k % 2])
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content, "utf-8-sig")
    return root / folder


def truth(path):
    return required_labels(open_footage(path, ReadOptions()), ReadOptions())


@pytest.mark.parametrize(
    ("folder", "files"),
    [
        ("a", {"a/annotations.json": coco()}),
        ("train", {"train/_annotations.coco.json": coco(), "README.roboflow.txt": ""}),
        ("images", {"result.json": coco("images\\")}),
        ("images/default", {"annotations/instances_default.json": coco()}),
        ("val2017", {"annotations/instances_val2017.json": coco()}),
        ("a", {"a/frame_000001.TXT": YOLO, "a/classes.txt": LIST}),
        ("train", {"train/frame_000001.txt": YOLO, "train/_darknet.labels": LIST}),
        ("obj_train_data", {"obj_train_data/frame_000001.txt": YOLO, "obj.names": LIST}),
        ("train/images", {"train/labels/frame_000001.txt": POLYGON, "data.yaml": YAML}),
        ("images/val", {"labels/val/frame_000001.txt": f"{YOLO} 0.93\n\n", "data.yaml": CVAT_YAML}),
        (
            "images/val",
            {
                "labels/val/frame_000001.txt": f"{YOLO} .5 .5 2",
                "data.yaml": f"kpt_shape: [1, 3]\n{YAML}",
            },
        ),
    ],
)
def test_each_tools_layout(tmp_path, folder, files, caplog):
    path = write(tmp_path, folder, files)
    assert find_sequences([tmp_path]) == [path]
    assert truth(path) == {1: [DEER]}
    assert "skipping" not in caplog.text


def test_splits_with_the_same_file_names_keep_their_own_labels(tmp_path):
    train = write(tmp_path, "images/train", {"annotations/instances_train.json": coco()})
    val = write(tmp_path, "images/val", {"annotations/instances_val.json": coco(image_id=0)})
    assert (truth(train), truth(val)) == ({1: [DEER]}, {0: [DEER]})


def test_one_file_for_several_folders_and_names_that_json_escapes(tmp_path):
    names = ("0 é.png", "1 é.png")
    listed = [f"{folder}/{name}" for folder in "ab" for name in names]
    a = write(tmp_path, "images/a", {"annotations/all.json": coco(names=listed)}, names)
    assert (truth(a), truth(write(tmp_path, "images/b", {}, names))) == ({1: [DEER]}, {})


def test_track_ids_crowds_and_unlisted_frames(tmp_path):
    video = write_video(tmp_path / "a.mp4", ramps(3, (32, 64)))
    (tmp_path / "a.json").write_text('{"camera": "a sidecar file"}')
    assert labels_of(open_footage(video, ReadOptions()), ReadOptions()) is None
    (tmp_path / "a.json").write_text(coco(attributes={"occluded": False, "track_id": 0}))
    assert (truth(video)[1][0].track_id, truth(video).ignored) == ("0", {2: [UNLABELLED]})
    (tmp_path / "a.json").write_text(coco(iscrowd=1))
    assert (truth(video), set(truth(video).ignored)) == ({}, {1, 2})
    folder = write(tmp_path, "b", {"b/frame_000001.txt": f"{YOLO} 7"})
    assert truth(folder) == {1: [Label(15.5, 21.5, 8, 4, "7", "1")]}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", coco(bbox=[1, 2]), r"annotations\.0\.bbox"),
        ("a.json", coco(image_id=9), "an image or a category that is not listed"),
        ("a.json", coco(bbox=[0.1, 0.2, 0.1, 0.1]), "fractions of the image size"),
        ("a.json", coco().replace("64", "128"), "at 128×32, and the image is 64×32"),
        ("a.json", coco()[:-9], "not a valid COCO file"),
        ("frame_000001.txt", "1 16 22 8 4", "line 1: YOLO's values are fractions"),
        ("frame_000001.txt", f"{YOLO}\n2 .1 .1 .1 .1", "line 2: 2 is not the number of"),
        ("frame_000001.txt", "deer .1 .1 .1 .1", "'deer', which is not a number"),
        ("IR_label.json", '{"res": [[1, 2, 3, 4]]}', "gt_rect: Field required"),
    ],
)
def test_a_wrong_file_is_named_with_the_cause(tmp_path, name, content, cause):
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        truth(write(tmp_path, "a", {f"a/{name}": content, "a/classes.txt": LIST}))


@pytest.mark.parametrize(
    ("frames", "labels"),
    [("a", "a/IR_label.json"), ("IR.mp4", "IR_label.json"), ("infrared.mp4", "infrared.json")],
)
def test_anti_uav(tmp_path, frames, labels):
    if frames == "a":
        write(tmp_path, "a", {}, [f"{k:06}.jpg" for k in range(1, 5)])
    else:
        write_video(tmp_path / frames, ramps(4))
        write_video(tmp_path / ("RGB.mp4" if frames == "IR.mp4" else "visible.mp4"), ramps(4))
    content = {"exist": [0, 1, 1, 0], "gt_rect": [[], [12, 20, 8, 4], [0, 0, 0, 0], [0]]}
    (tmp_path / labels).write_text(json.dumps(content))
    assert find_sequences([tmp_path]) == [tmp_path / frames]
    found, first = truth(tmp_path / frames), int(frames == "a")
    assert found == {first + 1: [Label(15.5, 21.5, 8, 4, "1")]}
    assert found.ignored == {first + 2: [UNLABELLED]}


def test_stills_are_told_from_frames_by_their_names_and_their_content(tmp_path):
    def are_stills(folder, stills=None):
        return isinstance(open_footage(folder, ReadOptions(stills=stills)), Stills)

    film = write(tmp_path, "a", {"a/a.json": coco()})
    assert (are_stills(film), are_stills(film, True)) == (False, True)
    cv2.imwrite(str(film / NAMES[0]), np.fliplr(ramps(1, (32, 64))[0]))
    assert (are_stills(film), are_stills(film, False)) == (True, False)
    names = ("x_jpg.rf.0a1f.jpg", "x_jpg.rf.9b.jpg", "x_jpg.rf.8b.jpg")
    shuffled = write(tmp_path, "b", {"b/b.json": coco(names=names)}, names)
    assert are_stills(shuffled)
    assert open_footage(shuffled, ReadOptions()).length == 3


def test_class_names_in_utf_16_are_read_and_not_skipped(tmp_path):
    folder = write(tmp_path, "images/val", {"labels/val/frame_000001.txt": YOLO})
    (tmp_path / "data.yaml").write_text(YAML, "utf-16")
    assert truth(folder).classes() == ["roe_deer"]
