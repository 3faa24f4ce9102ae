import cv2
import numpy as np
import pytest
from irst_ros.msg import Event
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from node_bench import message
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from sensor_msgs.msg import CompressedImage
from staging import CLEAR_SKY, footage, target

from irst_ros.ros.events import QOS


def decoded(image):
    return cv2.imdecode(np.frombuffer(image.data, np.uint8), cv2.IMREAD_UNCHANGED)


def test_zones_change_live_and_every_alert_ends(start):
    high, low = target((40, 50)), target((150, 140), (-0.7, 0.2))
    images, _ = footage(high, low, frames=51, sky=1.0, seed=CLEAR_SKY)
    bench = start(
        zones__exclude=["low pixels 0,100 192,192"],
        alerts__least_age=0.5,
        alerts__hold_seconds=0,
        camera__field_of_view=20,
    )
    events, overlays = [], bench.listen(CompressedImage, "irst/debug/overlay/compressed")
    bench.node.create_subscription(Event, "irst/events", events.append, QOS)
    camera = bench.publisher()

    def exclude(zones):
        parameters = [Parameter("zones.exclude", value=zones).to_parameter_msg()]
        return bench.call(SetParameters, "set_parameters", parameters=parameters).results[0]

    def heard(count):
        assert bench.wait_for(lambda: len(events) >= count, 30), bench.log()
        return [(event.change, event.track.y < 100) for event in events]

    before = bench.feed(camera, images[:40])
    assert heard(1) == [(Event.START, True)]
    assert (events[0].class_id, events[0].track.bearing.valid) == ("target", True)
    crop = decoded(events[0].crop)
    assert np.unravel_index(crop.argmax(), (96, 96)) == pytest.approx((48, 48), abs=6)
    assert "crosses itself" in exclude("high pixels 0,0 9,9 9,0 0,9").reason
    assert exclude(["high angles -30,0 30,30"]).successful
    after = bench.feed(camera, images[40:50], 40)
    assert set(heard(3)[1:]) == {(Event.END, True), (Event.START, False)}
    assert {e.track.id for e in events} <= {t.id for t in before.tracks} & {
        t.id for t in after.tracks
    }
    blue, _, red = decoded(overlays[-1])[284:292, 20].astype(int).T
    assert (red - blue).max() > 50  # the zone's border, along the optical axis
    assert heard(4)[3] == (Event.END, False)  # the camera has fallen silent
    bench.exchange(camera, message(images[50], 50))
    deactivate = Transition(id=Transition.TRANSITION_DEACTIVATE)
    assert bench.call(ChangeState, "change_state", transition=deactivate).success
    assert heard(6)[4:] == [(Event.START, False), (Event.END, False)]
