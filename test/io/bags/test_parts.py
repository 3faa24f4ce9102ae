"""Bags that are split, compressed, or share their folder with other files."""

import os
import shutil

import cv2
import numpy as np
import pytest
import zstandard
from bagging import write_bag
from rosbags import rosbag2

from irst_ros.io.paths import bag_files, find_sequences
from irst_ros.io.sequences import open_sequence

IMAGES = np.random.default_rng(0).integers(0, 2**16, (12, 32, 32), np.uint16)


def assert_all_frames(path, images=IMAGES):
    np.testing.assert_array_equal([frame.image for frame in open_sequence(path)], images)


def compressed_copy(source, target, mode, kind):
    plugin = rosbag2.StoragePlugin.MCAP if kind == "mcap" else rosbag2.StoragePlugin.SQLITE3
    writer = rosbag2.Writer(target, version=8, storage_plugin=plugin)
    writer.set_compression(rosbag2.CompressionMode[mode], rosbag2.CompressionFormat.ZSTD)
    with rosbag2.Reader(source) as reader, writer:
        (old,) = reader.connections
        new = writer.add_connection(old.topic, old.msgtype, msgdef=old.msgdef.data, rihs01="-")
        for _, time, data in reader.messages():
            writer.write(new, time, data)
    return target


@pytest.mark.parametrize("kind", ["mcap", "sqlite"])
@pytest.mark.parametrize("mode", ["NONE", "FILE", "MESSAGE"])
def test_every_part_is_read_with_stale_metadata_or_none(tmp_path, kind, mode):
    (bag := tmp_path / "all" / "a").mkdir(parents=True)
    for k, image in enumerate(IMAGES):  # enough parts for a_10 to follow a_9
        plain = write_bag(tmp_path / f"plain{k}", [image])
        part = compressed_copy(plain, tmp_path / f"a_{k}", mode, kind)
        shutil.copy(bag_files(part)[0], bag)
    assert find_sequences([bag.parent]) == [bag]
    assert_all_frames(bag)
    assert_all_frames(bag_files(bag)[3], IMAGES[3:4])
    shutil.copy(tmp_path / "a_0" / "metadata.yaml", bag)
    assert_all_frames(bag)


def test_a_missing_part_is_named(tmp_path, caplog):
    (file,) = bag_files(bag := write_bag(tmp_path / "a", IMAGES))
    file.rename(bag / "a_1.mcap")
    assert_all_frames(bag)
    assert "without a.mcap, which is missing" in caplog.text


def test_a_recorder_that_was_killed_while_compressing(tmp_path, caplog):
    images = np.tile(IMAGES, (1, 10, 10))
    (file,) = bag_files(bag := write_bag(tmp_path / "a", images))
    (packed := bag / "a.mcap.zstd").write_bytes(zstandard.compress(file.read_bytes()))
    os.truncate(packed, packed.stat().st_size * 3 // 4)
    assert_all_frames(bag, images)
    file.unlink()
    assert 0 < len(list(open_sequence(bag))) < len(images)
    assert "a.mcap.zstd is cut short" in caplog.text


def test_an_unfinished_ros_1_bag(tmp_path):
    write_bag(tmp_path / "a.bag", IMAGES, "ros1").rename(tmp_path / "a.bag.active")
    assert_all_frames(tmp_path / "a.bag.active")


def test_a_screenshot_and_notes_do_not_hide_a_bag(tmp_path, caplog):
    bag = write_bag(tmp_path / "a", IMAGES)
    cv2.imwrite(str(bag / "shot.png"), IMAGES[0])
    (bag / "notes.txt").touch()
    assert_all_frames(bag)
    (bag / "metadata.yaml").unlink()
    assert_all_frames(bag)
    assert find_sequences([tmp_path]) == [bag]
    assert "skipping notes.txt, shot.png" in caplog.text
