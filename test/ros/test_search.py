import numpy as np
import pytest
from irst_ros.msg import TargetArray
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.serialization import deserialize_message
from searching import RATE, SETTINGS, assert_lists_everyone_once, two_lanes
from sensor_msgs.msg import Image, NavSatFix
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from irst_ros.simulation.survey_bag import FIX, IMAGE, ORIGIN, STORE, TF, messages


def test_a_search_lists_everyone_once_after_a_live_change_of_the_field_of_view(start):
    survey, views = two_lanes()
    # Launch gives its arguments as text.
    bench = start(**SETTINGS, camera__field_of_view=20, detector__threshold="0.7")
    targets = bench.listen(TargetArray, "irst/targets")
    markers = bench.listen(MarkerArray, "irst/markers")
    camera = bench.publisher()
    outlets = {FIX: bench.publisher(NavSatFix, "fix"), TF: bench.publisher(TFMessage, TF, 100)}
    zoom = Parameter("camera.field_of_view", value=45).to_parameter_msg()
    for number, (topic, _, message) in enumerate(messages(survey.camera, views, RATE)):
        data = bytes(STORE.serialize_cdr(message, message.__msgtype__))
        if topic in outlets:
            outlets[topic].publish(data)
            if topic == TF:  # the answer also shows that the node has had its turn at tf
                bench.call(SetParameters, "set_parameters", parameters=[zoom] * (number == 4))
        elif topic == IMAGE:
            bench.exchange(camera, deserialize_message(data, Image))
    found = [t for heard in targets[1:] for t in heard.targets if t.class_id == "hot_spot"]
    found = [t for t in found if np.isfinite(t.latitude)]
    assert_lists_everyone_once([(t.id, ORIGIN.metres(t.latitude, t.longitude)) for t in found], 1)
    drawn = {marker.ns: marker for marker in markers[-1].markers}
    assert (drawn["places"].header.frame_id, len(drawn["places"].points)) == ("map", 10)
    outline = np.array([(point.x, point.y) for point in drawn["ellipses"].points[1:]])
    assert outline.mean(0) == pytest.approx(
        [drawn["targets"].pose.position.x, drawn["targets"].pose.position.y]
    )
