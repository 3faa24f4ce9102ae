import numpy as np
import pytest
from geometry_msgs.msg import Quaternion, TransformStamped
from node_bench import header
from sensor_msgs.msg import CameraInfo
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray


def info(index, focal):
    k = [focal, 0.0, 319.5, 0.0, focal, 255.5, 0.0, 0.0, 1.0]
    return CameraInfo(header=header(index), width=640, height=512, k=k)


def yawed(index, yaw):
    link = TransformStamped(header=header(index, "map"), child_frame_id="optical")
    link.transform.rotation = Quaternion(z=float(np.sin(yaw / 2)), w=float(np.cos(yaw / 2)))
    return TFMessage(transforms=[link])


def test_each_image_gets_the_camera_info_of_its_own_time(start, flight):
    bench = start()
    camera, infos = bench.publisher(), bench.publisher(CameraInfo, "camera_info")
    markers = bench.listen(MarkerArray, "irst/markers")
    infos.publish(info(0, 0.0))
    assert not bench.feed(camera, flight[:12]).tracks[0].bearing.valid
    assert "not calibrated" in bench.log()
    for index, focal in ((12, 500.0), (13, 1000.0)):
        infos.publish(info(index, focal))
    bench.next_report()
    bench.next_report()
    for index, focal in ((12, 500.0), (13, 1000.0)):
        tracks = bench.feed(camera, [flight[index]], index)
        track = tracks.tracks[0]
        assert track.bearing.azimuth == pytest.approx(np.arctan((319.5 - track.x) / focal))
    assert tracks.bearing_frame == "optical"
    assert bench.wait_for(lambda: markers and markers[-1].markers[0].header == header(13), 10)
    ray = markers[-1].markers[1]
    assert (ray.id, ray.points[1].x) == (track.id, pytest.approx(10 * track.bearing.direction.x))


def test_bearings_use_tf_at_the_images_stamp_and_never_wait_for_it(start, flight):
    bench = start(
        camera__fixed_frame="map", camera__field_of_view=90, camera__frame_is_optical=False
    )
    camera, tf = bench.publisher(), bench.publisher(TFMessage, "/tf")
    assert not bench.feed(camera, flight[:12]).tracks[0].bearing.valid
    tf.publish(yawed(11, 1.0))
    tf.publish(yawed(13, 1.2))
    bench.next_report()
    bench.next_report()
    tracks = bench.feed(camera, flight[12:13], 12)
    track = tracks.tracks[0]
    assert (tracks.bearing_frame, track.bearing.valid) == ("map", True)
    assert track.bearing.azimuth == pytest.approx(1.1 + np.arctan((319.5 - track.x) / 320))
