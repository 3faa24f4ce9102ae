"""A simulated search as the messages that a drone would publish, and as their bag."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation

from irst_ros.arrays import Array
from irst_ros.locating.camera import CameraModel
from irst_ros.locating.earth import Anchor
from irst_ros.locating.poses import Pose

START = 1_700_000_000 * 10**9
ORIGIN = Anchor(np.zeros(3), 47.0, 11.0, 600.0)
IMAGE, INFO, FIX, TF = "/camera/image_raw", "/camera/camera_info", "/fix", "/tf"
FRAMES_PER_FIX = 3
STORE = get_typestore(Stores.ROS2_JAZZY)


def messages(
    camera: CameraModel, views: Iterable[tuple[Array, Pose]], rate: float
) -> Iterator[tuple[str, int, Any]]:
    """Yields topics, times and rosbags messages, for mono16 images and their reported poses."""
    types: dict[str, Callable[..., Any]] = {k.split("/")[-1]: v for k, v in STORE.types.items()}
    for index, (image, pose) in enumerate(views):
        assert pose.position is not None
        time, (height, width) = START + round(index * 1e9 / rate), image.shape
        stamp = STORE.types["builtin_interfaces/msg/Time"](*divmod(time, 10**9))
        optical, world, gps = (types["Header"](stamp, name) for name in ("optical", "map", "gps"))
        turn = types["Quaternion"](*Rotation.from_matrix(pose.rotation).as_quat())
        move = types["Transform"](types["Vector3"](*pose.position), turn)
        yield TF, time, types["TFMessage"]([types["TransformStamped"](world, "optical", move)])
        if index % FRAMES_PER_FIX == 0:
            place = *ORIGIN.degrees(pose.position[None])[0], ORIGIN.altitude + pose.position[2]
            yield (
                FIX,
                time,
                types["NavSatFix"](gps, types["NavSatStatus"](0, 1), *place, np.zeros(9), 0),
            )
        lens = "plumb_bob", np.zeros(5), camera.matrix.ravel(), np.zeros(9), np.zeros(12), 0, 0
        whole = types["RegionOfInterest"](0, 0, 0, 0, False)
        yield INFO, time, types["CameraInfo"](optical, height, width, *lens, whole)
        pixels = image.view(np.uint8).ravel()
        yield IMAGE, time, types["Image"](optical, height, width, "mono16", 0, 2 * width, pixels)


def write_bag(folder: Path, records: Iterable[tuple[str, int, Any]]) -> Path:
    connections = {}
    with Writer(folder, version=8, storage_plugin=StoragePlugin.MCAP) as writer:
        for topic, time, message in records:
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=STORE)
            writer.write(connections[topic], time, STORE.serialize_cdr(message, kind))
    return folder
