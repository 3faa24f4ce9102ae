"""The node in its own process, with the means to feed it and question it."""

from cv_bridge import CvBridge
from irst_ros.msg import TrackArray
from rclpy.time import Time
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from vision_msgs.msg import Detection2DArray

from irst_ros.ros.rig import Rig


def header(index, frame="optical"):
    return Header(stamp=Time(nanoseconds=10**12 + round(index * 1e9 / 30)).to_msg(), frame_id=frame)


def message(image, index):
    return CvBridge().cv2_to_imgmsg(image, "mono16", header(index))


class Bench(Rig):
    def __init__(self, namespace, parameters, log_path):
        self._log_path = log_path
        with log_path.open("w") as log:
            super().__init__(namespace, parameters, log)
        self.detections = self.listen(Detection2DArray, "irst/detections")
        self.tracks = self.listen(TrackArray, "irst/tracks")

    def log(self):
        return self._log_path.read_text()

    def listen(self, kind, topic):
        heard = []
        self.node.create_subscription(kind, topic, heard.append, 100)
        return heard

    def publisher(self, kind=Image, topic="image", qos=10):
        self.wait_until_active()
        publisher = self.node.create_publisher(kind, topic, qos)
        assert self.wait_for(publisher.get_subscription_count, 20)
        self.next_report()  # by now the node's side has matched too
        return publisher

    def exchange(self, publisher, image):
        """Send one image, and wait for its tracks, so that none is skipped."""
        publisher.publish(image)
        for heard in (self.detections, self.tracks):
            assert self.wait_for(lambda h=heard: h and h[-1].header == image.header, 20), self.log()
        return self.tracks[-1]

    def feed(self, publisher, images, first=0):
        return [self.exchange(publisher, message(x, k)) for k, x in enumerate(images, first)][-1]

    def call(self, kind, name, **fields):
        client = self.node.create_client(kind, f"irst/{name}")
        assert client.wait_for_service(60), self.log()
        future = client.call_async(kind.Request(**fields))
        assert self.wait_for(future.done, 60)
        return future.result()
