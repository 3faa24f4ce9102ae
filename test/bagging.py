"""Writes the bags that users bring."""

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from irst_ros import Detection
from irst_ros.io.bags.recording import shipped_types
from irst_ros.io.result_messages import ResultMessages
from irst_ros.settings import CameraSettings

START = 1_700_000_000 * 10**9
FOCAL = 400.0


def write_bag(path, images, kind="mcap", topics=("/cam/image_raw",), yaw=None, points=None):
    """With `yaw`, also CameraInfo and the tf of a camera that looks along that azimuth.

    `points` gives Detection2DArray topics their rows of frame, x, y and id.
    """
    is_ros1 = kind == "ros1"
    store = get_typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.ROS2_HUMBLE)
    if points:
        store.register(shipped_types())
    messages = ResultMessages(store.types.__getitem__, CameraSettings())
    types = {name.split("/")[-1]: cls for name, cls in store.types.items()}
    types["Time"] = store.types["builtin_interfaces/msg/Time"]
    serialize = store.serialize_ros1 if is_ros1 else store.serialize_cdr
    plugin = rosbag2.StoragePlugin.MCAP if kind == "mcap" else rosbag2.StoragePlugin.SQLITE3
    connections = {}

    def header(time, frame):
        return types["Header"](*[0] * is_ros1, types["Time"](*divmod(time, 10**9)), frame)

    def write(topic, time, message):
        name = message.__msgtype__
        if topic not in connections:
            connections[topic] = writer.add_connection(topic, name, typestore=store)
        writer.write(connections[topic], time, serialize(message, name))

    def link(time, parent, child, quaternion):
        move = types["Transform"](types["Vector3"](0.0, 0.0, 0.0), types["Quaternion"](*quaternion))
        return types["TFMessage"]([types["TransformStamped"](header(time, parent), child, move)])

    with (
        rosbag1.Writer(path)
        if is_ros1
        else rosbag2.Writer(path, version=8, storage_plugin=plugin) as writer
    ):
        if yaw is not None:
            write("/tf_static", START, link(START, "body", "optical", (-0.5, 0.5, -0.5, 0.5)))
        for index, image in enumerate(images):
            time, (height, width) = START + round(index * 1e9 / 30), image.shape
            fields = (height, width, "mono16", 0, 2 * width, image.view(np.uint8).ravel())
            for topic in topics:
                write(topic, time, types["Image"](header(time, "optical"), *fields))
            for topic, rows in (points or {}).items():
                here = [Detection(x, y, 0, 0, 1.0, name) for k, x, y, name in rows if k == index]
                write(topic, time + 5000, messages.detections(header(time, "optical"), here))
            if yaw is not None:
                k = np.array([FOCAL, 0, (width - 1) / 2, 0, FOCAL, (height - 1) / 2, 0, 0, 1])
                model = ("plumb_bob", np.zeros(5), k, np.zeros(9), np.zeros(12), 0, 0)
                roi = types["RegionOfInterest"](0, 0, 0, 0, False)
                info = types["CameraInfo"](header(time, "optical"), height, width, *model, roi)
                write("/cam/camera_info", time + 1000, info)
                turn = (0.0, 0.0, np.sin(yaw / 2), np.cos(yaw / 2))
                write("/tf", time + 2000, link(time, "map", "body", turn))
    return path
