import subprocess

from filming import ramps
from rcl_interfaces.msg import ParameterEvent
from sensor_msgs.msg import Image
from streaming import PASSWORD, RtspCamera, needs_server, wait_for

from irst_ros.rig.harness import node_command


@needs_server
def test_the_player_waits_for_a_stream_and_keeps_its_password(start, tmp_path):
    bench, camera, log = start(), RtspCamera(tmp_path, ramps()), tmp_path / "player.log"
    images, events = bench.listen(Image, "image"), bench.listen(ParameterEvent, "/parameter_events")
    command = node_command(bench.node.get_namespace(), {"source": camera.address}, "player")
    with log.open("w") as file, subprocess.Popen(command, stderr=file) as player:
        try:
            assert wait_for(lambda: "trying again" in log.read_text())
            with camera:
                assert bench.wait_for(lambda: len(images) > 5 and bench.detections)
        finally:
            player.terminate()
    assert player.returncode == 0
    assert (images[-1].encoding, images[-1].width) == ("mono8", 64)
    assert camera.host in log.read_text()
    assert PASSWORD[:6] not in log.read_text() + str(events)
