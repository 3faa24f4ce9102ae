import subprocess
from pathlib import Path

import cv2
from irst_ros.msg import TrackArray
from node_bench import header, message
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CompressedImage, Image

from irst_ros.ros.rig import node_command


def test_cameras_may_start_late_and_restart_in_another_form(start, flight):
    bench = start()
    for index, qos in enumerate([10, qos_profile_sensor_data, 10]):
        camera = bench.publisher(qos=qos)
        bench.feed(camera, [flight[index][:128, :160]], index)
        bench.node.destroy_publisher(camera)
    camera = bench.publisher(CompressedImage, "image/compressed")
    data = cv2.imencode(".png", flight[3])[1].tobytes()
    bench.exchange(
        camera, CompressedImage(header=header(3), format="mono16; png compressed ", data=data)
    )
    assert len(bench.detections) == 4


def test_large_best_effort_frames_arrive_with_the_shipped_profile(start, tmp_path, monkeypatch):
    bench = start()
    bench.wait_until_active()
    shipped = (Path(__file__).parents[2] / "config/fastdds.xml").read_text()
    loopback = (
        "<type>UDPv4</type><interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>"
    )
    (profile := tmp_path / "profile.xml").write_text(
        shipped.replace("<type>UDPv4</type>", loopback)
    )
    monkeypatch.setenv("FASTRTPS_DEFAULT_PROFILES_FILE", str(profile))
    parameters = {"reliable": False, "fps": 10}
    with subprocess.Popen(node_command(bench.node.get_namespace(), parameters, "player")) as player:
        arrived = bench.wait_for(lambda: int(bench.diagnostics["frames_received"]) >= 30, 60)
        player.terminate()
    assert arrived
    assert bench.diagnostics["frames_lost_in_transport"] == "0"


def test_silence_names_the_topic_and_the_alternatives(start):
    bench = start()
    bench.node.create_publisher(Image, "/boson/image_raw", 1)
    assert bench.wait_for(lambda: "no images on" in bench.log())
    assert f"{bench.node.get_namespace()}/image. Its publishers: none." in bench.log()
    assert "Other image topics: /boson/image_raw." in bench.log()
    assert bench.next_report()["message"] == "no images"
    assert bench.tracks[-1].status == TrackArray.BLIND


def test_a_burst_is_skipped_to_its_newest_frame_and_counted(start, flight):
    bench = start()
    camera = bench.publisher(qos=20)
    burst = [message(image, k) for k, image in enumerate(flight[:15])]
    for image in burst[:-1]:
        camera.publish(image)
    bench.exchange(camera, burst[-1])
    bench.next_report()
    report = bench.next_report()
    assert (
        int(report["frames_processed"])
        == len(bench.detections)
        == 15 - int(report["frames_skipped"])
    )


def test_two_cameras_side_by_side_one_on_simulated_time(start, flight):
    left, right = start(), start(use_sim_time=True)
    left.feed(left.publisher(), flight[:3])
    right.feed(right.publisher(), flight[:5])
    assert (len(left.detections), len(right.detections)) == (3, 5)
