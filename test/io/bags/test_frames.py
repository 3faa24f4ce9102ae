import numpy as np
import pytest
from packets import WIDTH, bar_place, moving_bar, video_packets
from rosbags.rosbag2 import Writer
from rosbags.typesys import Stores, get_typestore
from staging import pipeline

from irst_ros import InputError
from irst_ros.io.bags.frames import Bag
from irst_ros.running import process_all
from irst_ros.settings import CameraSettings

STORE = get_typestore(Stores.ROS2_HUMBLE)
START, STEP = 1_700_000_000 * 10**9, 10**9 // 30


def make(name, *fields):
    package, kind = name.split("/")
    return STORE.types[f"{package}/msg/{kind}"](*fields)


def header(index, frame="cam"):
    stamp = make("builtin_interfaces/Time", *divmod(START + index * STEP, 10**9))
    return make("std_msgs/Header", stamp, frame)


def image(index, frame="cam"):
    pixels = np.full(24 * 32, index, np.uint8)
    return make("sensor_msgs/Image", header(index, frame), 24, 32, "mono8", 0, 32, pixels)


def info(index, lens="plumb_bob", frame="cam", focal=40.0):
    k, p = np.array([focal, 0, 16, 0, focal, 12, 0, 0, 1]), np.eye(3, 4).ravel()
    p[[0, 5]] = 30
    roi = make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
    model = lens, np.array([0.1, 0, 0, 0]), k, np.eye(3).ravel(), p
    return make("sensor_msgs/CameraInfo", header(index, frame), 24, 32, *model, 0, 0, roi)


def yawed(index, child="cam"):
    turn = make("geometry_msgs/Quaternion", 0.0, 0.0, np.sin(index / 200), np.cos(index / 200))
    move = make("geometry_msgs/Transform", make("geometry_msgs/Vector3", 0.0, 0.0, 0.0), turn)
    link = make("geometry_msgs/TransformStamped", header(index, "map"), child, move)
    return make("tf2_msgs/TFMessage", [link])


def bag_of(folder, rows, **settings):
    """Each row has the frame at which it is recorded, a topic, a message, and maybe its length."""
    connections = {}
    with Writer(folder / "bag", version=8) as writer:
        for index, topic, message, *length in sorted(rows, key=lambda row: row[0]):
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=STORE)
            data = bytes(STORE.serialize_cdr(message, kind))[: length[0] if length else None]
            writer.write(connections[topic], START + index * STEP, data)
    return Bag(folder / "bag", "", CameraSettings(**settings))


def images(count, topic="/image_raw"):
    return [(k, topic, image(k)) for k in range(count)]


@pytest.mark.parametrize(
    ("row", "cause"), [((info(0, "omni"),), "'omni' is none of"), ((info(0), 40), "is damaged")]
)
def test_a_bad_camera_info_costs_no_image(tmp_path, caplog, row, cause):
    frames = list(bag_of(tmp_path, [*images(3), (0, "/camera_info", *row)]))
    assert [frame.camera for frame in frames] == [None] * 3
    assert caplog.text.count(cause) == 1


@pytest.mark.parametrize(("topic", "focal"), [("/image_raw", 40), ("/image_rect", 30)])
def test_the_topics_name_chooses_between_k_and_p(tmp_path, topic, focal):
    (frame,) = bag_of(tmp_path, [*images(1, topic), (0, "/camera_info", info(0, "fisheye"))])
    assert (frame.camera.matrix[0, 0], frame.camera.is_fisheye) == (focal, focal == 40)


def test_late_tf_is_interpolated_and_predicted_at_the_bags_end(tmp_path):
    tf = [(k + 3, "/tf", yawed(k)) for k in range(0, 27, 3)]
    bag = bag_of(tmp_path, images(30) + tf, fixed_frame="map")
    yaws = [np.arcsin(frame.pose.rotation[1, 0]) for frame in bag]
    np.testing.assert_allclose(yaws, np.arange(30) / 100, atol=1e-6)
    assert [frame.pose.variance > 0 for frame in bag] == [False] * 25 + [True] * 5
    runner = pipeline(camera__fixed_frame="map", camera__field_of_view=40)
    assert all(result.has_bearings for _, result in process_all(runner, bag))


def test_a_frame_name_that_never_resolves_is_explained(tmp_path, caplog):
    bag = bag_of(tmp_path, [*images(3), (0, "/tf", yawed(0))], fixed_frame="mpa")
    assert [frame.pose for frame in bag] == [None] * 3
    assert caplog.text.count("'cam' to 'mpa'; its frames are: cam, map") == 1


def test_two_cameras_on_one_topic_are_not_mixed(tmp_path, caplog):
    other = [(k, "/image_raw", image(k, "other")) for k in range(1, 200)]
    infos = [(0, "/camera_info", info(0)), (2, "/camera_info", info(2, frame="other", focal=9.0))]
    frames = list(bag_of(tmp_path, images(5) + other + infos))
    seen = [(frame.frame_id, frame.camera.matrix[0, 0]) for frame in frames]
    # The other takes over five seconds after the first has ended.
    assert seen[:50] == [("cam", 40)] * 5 + [("other", 9)] * 45
    assert len(seen) <= 51
    assert "using 'cam' and ignoring 'other'" in caplog.text


def test_a_bag_has_the_rate_at_which_it_was_recorded(tmp_path):
    assert bag_of(tmp_path, [(3 * k, "/image_raw", image(3 * k)) for k in range(5)]).fps == 10


def test_a_missing_bag_is_not_called_damaged(tmp_path):
    with pytest.raises(InputError, match="no such file or folder"):
        Bag(tmp_path / "flight")


def test_a_frame_id_that_counts_frames_is_one_camera(tmp_path):
    assert len(list(bag_of(tmp_path, [(k, "/image", image(k, str(k))) for k in range(5)]))) == 5


@pytest.mark.parametrize(("codec", "b_frames"), [("h264", 0), ("h264", 2), ("hevc", 2)])
def test_video_topics_give_every_picture(tmp_path, codec, b_frames):
    packets = [np.frombuffer(p, np.uint8) for p in video_packets(moving_bar(12), codec, b_frames)]
    rows = [
        (k, "/video", make("sensor_msgs/CompressedImage", header(k), codec, data))
        for k, data in enumerate(packets)
    ]
    frames = list(bag_of(tmp_path, rows))
    bars = [np.flatnonzero(np.atleast_3d(frame.image)[0, :, 0] > 128).mean() for frame in frames]
    np.testing.assert_allclose(np.divide(bars, WIDTH), bar_place(np.arange(12)), atol=0.01)
    assert sorted(frame.nanoseconds for frame in frames) == [START + k * STEP for k in range(12)]
