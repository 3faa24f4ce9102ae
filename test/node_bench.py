"""The node in its own process, with the means to feed it and question it."""

import itertools
import time

from cv_bridge import CvBridge
from irst_ros.msg import TrackArray
from rclpy.time import Time
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from vision_msgs.msg import Detection2DArray

from irst_ros.rig.harness import Rig


def header(index, frame="optical"):
    return Header(stamp=Time(nanoseconds=10**12 + round(index * 1e9 / 30)).to_msg(), frame_id=frame)


def message(image, index, frame="optical"):
    return CvBridge().cv2_to_imgmsg(image, "mono16", header(index, frame))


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
        # The node answers even with no camera, so the first answer shows that it hears us listen.
        assert self.wait_for(lambda: self.tracks), self.log()
        self.wait_until_active()
        publisher = self.node.create_publisher(kind, topic, qos)
        assert self.wait_for(publisher.get_subscription_count)
        return publisher

    def answer(self, image, seconds=60):
        """The image's tracks, once its detections have come too; None if they do not come."""

        def find(heard):
            return next((m for m in heard[::-1] if m.header == image.header), None)

        self.wait_for(lambda: find(self.detections) and find(self.tracks), seconds)
        return find(self.detections) and find(self.tracks)

    def exchange(self, publisher, image):
        """Send one image, and wait for its tracks, so that none is skipped."""
        publisher.publish(image)
        tracks = self.answer(image)
        assert tracks, self.log()
        return tracks

    def repeat(self, step):
        """What `step(0)`, `step(1)`, ... gives first that is true.

        For messages that are lost until discovery has finished, which only their effect shows.
        """
        counter, found = itertools.count(), []

        def attempt():
            found.append(step(next(counter)))
            return found[-1] or time.sleep(0.05)

        assert self.wait_for(attempt), self.log()
        return found[-1]

    def report_where(self, condition):
        assert self.wait_for(lambda: condition(self.diagnostics)), (self.diagnostics, self.log())
        return self.diagnostics

    def feed(self, publisher, images, first=0):
        return [self.exchange(publisher, message(x, k)) for k, x in enumerate(images, first)][-1]

    def call(self, kind, name, **fields):
        client = self.node.create_client(kind, f"irst/{name}")
        assert client.wait_for_service(60), self.log()
        future = client.call_async(kind.Request(**fields))
        assert self.wait_for(future.done, 60)
        return future.result()
