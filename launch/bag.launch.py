"""ros2 launch irst_ros bag.launch.py bag:=PATH

Plays a ROS 2 bag into the node. It takes irst.launch.py's arguments too.
"""

import atexit
import tempfile
from pathlib import Path

import yaml
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    IncludeLaunchDescription,
    OpaqueFunction,
)
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration

from irst_ros.errors import missing_imports_explained
from launch import Action, LaunchContext, LaunchDescription


def reliable_qos_file(topic: str) -> Path:
    """A bag is played with its recorded QoS, and Fast DDS loses large best-effort frames."""
    profile = {"reliability": "reliable", "history": "keep_last", "depth": 20}
    with tempfile.NamedTemporaryFile("w", suffix=".yaml", delete=False) as file:
        yaml.safe_dump({topic: profile}, file)
    atexit.register(Path(file.name).unlink, missing_ok=True)
    return Path(file.name)


def actions(context: LaunchContext) -> list[Action]:
    with missing_imports_explained():
        from irst_ros.io.bags.frames import Bag

    path, image, rate, loop = (
        LaunchConfiguration(name).perform(context) for name in ("bag", "image", "rate", "loop")
    )
    bag = Bag(Path(path).expanduser(), image)
    # The delay gives the node time to load its networks before the first frame.
    play = ["ros2", "bag", "play", str(bag.path), "--delay", "5", "--rate", rate]
    play += ["--qos-profile-overrides-path", str(reliable_qos_file(bag.topic))]
    play += ["--loop"] * (loop.lower() in ("true", "1"))
    node = PythonLaunchDescriptionSource(str(Path(__file__).with_name("irst.launch.py")))
    arguments = {"image": bag.topic, "use_sim_time": "true"}
    return [
        IncludeLaunchDescription(node, launch_arguments=arguments.items()),
        ExecuteProcess(cmd=[*play, "--clock", "100"], output="screen"),
    ]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("bag", description="The bag's folder or file."),
            DeclareLaunchArgument(
                "image", default_value="", description="The image topic, if there are several."
            ),
            DeclareLaunchArgument("rate", default_value="1.0", description="Playback speed."),
            DeclareLaunchArgument("loop", default_value="false", description="Play it again."),
            OpaqueFunction(function=actions),
        ]
    )
