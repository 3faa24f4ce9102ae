import os
import sqlite3
from contextlib import closing

import cv2
import numpy as np
import pytest
from bagging import FOCAL, write_bag
from staging import ordinary

from irst_ros import InputError
from irst_ros.io.bags.writer import result_types
from irst_ros.io.paths import bag_files, find_sequences
from irst_ros.io.sequences import open_sequence
from irst_ros.settings import CameraSettings


@pytest.mark.parametrize(
    ("names", "numbers"),
    [
        (["cam2_9", "cam2_10", "cam2_12"], [9, 10, 12]),
        (["a", "b", "c"], [0, 1, 2]),
        (["1.5", "2.25", "3.1"], [0, 1, 2]),
    ],
)
def test_images_come_in_numeric_order(tmp_path, names, numbers):
    for value, name in enumerate(names):
        cv2.imwrite(str(tmp_path / f"{name}.png"), np.full((4, 4), 1000 + value, np.uint16))
    (tmp_path / "._junk.png").touch()
    frames = list(open_sequence(tmp_path, fps=10))
    assert [frame.image[0, 0] for frame in frames] == [1000, 1001, 1002]
    assert [frame.number for frame in frames] == numbers


def test_a_gap_in_the_numbers_is_no_gap_in_time(tmp_path):
    for number in (0, 5, 10):
        cv2.imwrite(str(tmp_path / f"{number}.bmp"), np.zeros((4, 4, 3), np.uint8))
    assert [frame.stamp for frame in open_sequence(tmp_path)] == [0, 1 / 30, 2 / 30]


@pytest.mark.parametrize("name", ["x.mp4", "x.mcap", "x.db3", "x.bag", "folder/1.png"])
def test_a_corrupt_file_is_named(tmp_path, name):
    (tmp_path / "folder").mkdir()
    (tmp_path / name).write_bytes(b"junk" * 100)
    with pytest.raises(InputError, match=name):
        list(open_sequence(tmp_path / name.split("/")[0]))


def bag_of(tmp_path, kind, **options):
    return write_bag(
        tmp_path / ("a.bag" if kind == "ros1" else "a"), ordinary()[0], kind, **options
    )


def assert_leading_frames(path, at_least):
    frames = list(open_sequence(path))
    assert len(frames) >= at_least
    np.testing.assert_array_equal([frame.image for frame in frames], ordinary()[0][: len(frames)])
    return frames


@pytest.mark.parametrize("kind", ["mcap", "sqlite", "ros1"])
def test_a_bag_as_a_folder_a_bare_file_and_without_metadata(tmp_path, kind):
    bag = bag_of(tmp_path, kind)
    assert_leading_frames(bag, 60)
    assert_leading_frames(bag_files(bag)[0], 60)
    if bag.is_dir():
        (bag / "metadata.yaml").unlink()
        assert_leading_frames(bag, 60)
        assert find_sequences([tmp_path]) == [bag]


def test_a_bag_without_definitions(tmp_path):
    bag = bag_of(tmp_path, "sqlite")
    with closing(sqlite3.connect(bag_files(bag)[0])) as db, db:
        db.execute("DELETE FROM message_definitions")
    assert_leading_frames(bag, 60)


@pytest.mark.parametrize("kind", ["mcap", "sqlite", "ros1"])
def test_a_cut_bag_is_read_as_far_as_it_goes(tmp_path, kind, caplog):
    bag = bag_of(tmp_path, kind)
    os.truncate(file := bag_files(bag)[0], file.stat().st_size * 2 // 3)
    assert len(assert_leading_frames(bag, 25)) < 60
    assert "cut short" in caplog.text


def test_several_image_topics_are_listed(tmp_path):
    bag = bag_of(tmp_path, "mcap", topics=("/left", "/right"))
    with pytest.raises(InputError, match=r"--topic from /left \(60 images\), /right"):
        open_sequence(bag)
    assert open_sequence(bag, topic="right").length == 60


def test_a_bag_gives_each_frame_its_calibration_and_rotation(tmp_path):
    bag = bag_of(tmp_path, "mcap", yaw=0.5)
    frames = list(open_sequence(bag, camera=CameraSettings(fixed_frame="map")))
    assert {frame.camera.matrix[0, 0] for frame in frames} == {FOCAL}
    np.testing.assert_allclose(
        [f.pose.rotation[:, 2] for f in frames], [[np.cos(0.5), np.sin(0.5), 0]] * 60, atol=1e-9
    )


def test_our_vision_msgs_have_upstreams_type_hash():
    assert result_types().hash_rihs01("vision_msgs/msg/Detection2DArray") == (
        "RIHS01_214274120007f4a683866481336b70310268cfa107aebe9d594a6acf75bda968"
    )
