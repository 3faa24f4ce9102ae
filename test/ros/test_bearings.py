import numpy as np
import pytest
from geometry_msgs.msg import Quaternion, TransformStamped, Vector3
from node_bench import header, message
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.time import Time
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import CameraInfo
from staging import SIDE, ordinary
from tf2_msgs.msg import TFMessage
from tf2_ros import Buffer, TransformException
from visualization_msgs.msg import MarkerArray

from irst_ros import InputError
from irst_ros.locating.transform_tree import TransformTree

MIDDLE = (SIDE - 1) / 2


def picture(index):
    """The flight forwards and backwards, for as long as a test needs."""
    images = ordinary()[0]
    return (images + images[-2:0:-1])[index % (2 * len(images) - 2)]


def info(index, focal, scale=1, **more):
    focal, middle = focal * scale, (scale * SIDE - 1) / 2
    k = [focal, 0.0, middle, 0.0, focal, middle, 0.0, 0.0, 1.0]
    return CameraInfo(header=header(index), width=scale * SIDE, height=scale * SIDE, k=k, **more)


def link(index, parent, child, rotation, position=(0.0, 0.0, 0.0)):
    made = TransformStamped(header=header(index, parent), child_frame_id=child)
    made.transform.rotation = Quaternion(**dict(zip("xyzw", rotation.as_quat(), strict=True)))
    made.transform.translation = Vector3(**dict(zip("xyz", position, strict=True)))
    return made


def first_track(bench, camera, index):
    tracks = bench.exchange(camera, message(picture(index), index)).tracks
    return next((t for t in tracks if t.state in (t.CONFIRMED, t.COASTING)), None)


def test_each_image_gets_the_camera_info_of_its_own_time_and_size(start):
    bench = start()
    markers = bench.listen(MarkerArray, "irst/markers")
    camera, infos = bench.publisher(), bench.publisher(CameraInfo, "camera_info")

    def is_told(k):
        infos.publish(info(k, 0.0))
        track = first_track(bench, camera, k)
        return track and "not calibrated" in bench.log() and (k + 1, track)

    index, track = bench.repeat(is_told)
    assert not track.bearing.valid
    # Ahead of the images, and for twice their size.
    focals = {k: 300.0 + 10 * (k - index) for k in range(index, index + 4)}
    for k, focal in focals.items():
        infos.publish(info(k, focal, scale=2))
    bench.next_report()
    bench.next_report()
    for k, focal in focals.items():
        track = first_track(bench, camera, k)
        assert track.bearing.azimuth == pytest.approx(np.arctan((MIDDLE - track.x) / focal))
    assert bench.wait_for(lambda: markers and markers[-1].markers[0].header == header(k))
    ray = next(marker for marker in markers[-1].markers[1:] if marker.id == track.id)
    assert ray.points[1].x == pytest.approx(10 * track.bearing.direction.x)


def test_a_bad_camera_info_costs_only_the_bearings_and_is_reported(start):
    bench = start()
    camera, infos = bench.publisher(), bench.publisher(CameraInfo, "camera_info")
    bad = info(0, 300.0, distortion_model="omni", d=[0.1])
    bad.header.stamp.sec = -1

    def is_reported(k):
        infos.publish(bad)
        return first_track(bench, camera, k) and "'omni' is none" in bench.diagnostics["message"]

    bench.repeat(is_reported)


def test_late_tf_gives_bearings_also_after_a_bag_loops(start):
    """tf comes at 10 Hz, 100 ms late, and the images never wait for it."""
    bench = start(camera__fixed_frame="map", camera__field_of_view=90)
    camera, tf = bench.publisher(), bench.publisher(TFMessage, "/tf", 100)
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    mount = link(0, "body", "optical", Rotation.from_quat([-0.5, 0.5, -0.5, 0.5]))
    bench.publisher(TFMessage, "/tf_static", latched).publish(TFMessage(transforms=[mount]))
    bench.repeat(
        lambda k: (
            first_track(bench, camera, 9000 + k)
            and "bearings are invalid" in bench.diagnostics["message"]
        )
    )

    def step(k):
        if k % 3 == 0:
            turned = link(k - 3, "map", "body", Rotation.from_euler("z", (k - 3) / 100))
            tf.publish(TFMessage(transforms=[turned]))
        return first_track(bench, camera, k)

    for first in (20_000, 0):
        begun = bench.repeat(lambda k, f=first: (t := step(f + k)) and t.bearing.valid and f + k)
        for k in range(begun + 1, begun + 21):
            track = step(k)
            true = k / 100 + np.arctan((MIDDLE - track.x) / (SIDE / 2))
            assert track.bearing.valid
            assert np.sin(track.bearing.azimuth - true) == pytest.approx(0, abs=1e-5)
            assert track.bearing.covariance[3] > 0.004**2


@pytest.mark.parametrize("seed", range(5))
def test_the_tree_for_bags_answers_as_tf2_does(seed):
    rng, ours, theirs = np.random.default_rng(seed), TransformTree(), Buffer()
    frames = [f"frame{k}" for k in range(6)]
    for child in range(1, len(frames)):
        parent, is_static = frames[rng.integers(child)], rng.random() < 0.4
        for index in [0] if is_static else np.sort(rng.choice(90, 8, replace=False)):
            turn, shift = Rotation.from_rotvec(rng.normal(size=3)), rng.normal(size=3)
            made = link(index, parent, frames[child], turn, shift)
            ours.add([made], is_static)
            (theirs.set_transform_static if is_static else theirs.set_transform)(made, "test")
    answered = 0
    for index in [None] * 10 + list(rng.uniform(0, 90, 50)):
        target, source = map(str, rng.choice(frames, 2, replace=False))
        time = Time() if index is None else Time.from_msg(header(index).stamp)
        try:
            expected = theirs.lookup_transform(target, source, time)
        except TransformException:
            with pytest.raises(InputError):
                ours.lookup(target, source, time.nanoseconds)
            continue
        stamp, matrix = ours.lookup(target, source, time.nanoseconds)
        t, q = expected.transform.translation, expected.transform.rotation
        rotation = Rotation.from_quat([q.x, q.y, q.z, q.w]).as_matrix()
        assert stamp == Time.from_msg(expected.header.stamp).nanoseconds
        np.testing.assert_allclose(matrix[:3], np.c_[rotation, [t.x, t.y, t.z]], atol=1e-6)
        answered += 1
    assert answered > 15
