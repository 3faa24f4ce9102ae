import cv2
import pytest
from bagging import START, write_bag
from commanding import irst, rows
from rosbags.highlevel import AnyReader

from irst_ros.io.sequences import open_sequence


def test_a_folder_and_a_bag_give_the_same_rows_and_a_bag_can_be_written(flight, tmp_path):
    bag = write_bag(tmp_path / "bag", [frame.image for frame in open_sequence(flight)], yaw=1.0)
    irst("detect", flight, "--out", tmp_path / "folder.csv", "--video", tmp_path / "a.mp4")
    irst("detect", bag, "--out", tmp_path / "from_bag.csv")
    irst("detect", bag, "--out", tmp_path / "out", "--set", "camera.fixed_frame=map")
    from_folder, from_bag = rows(tmp_path / "folder.csv"), rows(tmp_path / "from_bag.csv")
    assert ",".join(from_folder[0]).startswith("frame,stamp,x,y,w,h,score,track_id,class,")
    own = {"stamp": 0, "azimuth": 0, "elevation": 0}  # only the bag has a calibration
    assert [row | own for row in from_folder] == [row | own for row in from_bag]
    assert cv2.VideoCapture(str(tmp_path / "a.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) == 60
    with AnyReader([tmp_path / "out"]) as reader:
        messages = [reader.deserialize(data, c.msgtype) for c, _, data in reader.messages()]
    assert sum(not hasattr(m, "crop") for m in messages) == 120
    assert messages[0].header.stamp.sec == START // 10**9
    tracks = [m for m in messages if hasattr(m, "tracks")][-1]
    assert tracks.bearing_frame == "map"
    assert tracks.tracks[0].bearing.azimuth == pytest.approx(1.0, abs=0.25)


def test_lock_and_tracker_only(flight, tmp_path):
    truth = [row for row in rows(flight.with_suffix(".csv")) if row["track_id"] == "1"]
    pixel = f"{truth[0]['x']},{truth[0]['y']}"
    irst("detect", flight, "--lock", pixel, "--tracker-only", "--out", tmp_path / "a.csv")
    found = [float(row["x"]) for row in rows(tmp_path / "a.csv")]
    assert found == pytest.approx([float(row["x"]) for row in truth], abs=2)
    assert "needs --lock" in irst("detect", flight, "--tracker-only", status=1)
