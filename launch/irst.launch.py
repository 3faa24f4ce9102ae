"""ros2 launch irst_ros irst.launch.py image:=/camera/image_raw"""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchContext, LaunchDescription

CONFIG = Path(get_package_share_directory("irst_ros"), "config")
ARGUMENTS = (
    ("image", "image", "The camera's topic, raw or compressed."),
    ("camera_info", "camera_info", "Its CameraInfo, if that is not beside the image."),
    ("fix", "fix", "The NavSatFix topic, for latitudes and longitudes."),
    ("namespace", "", "For the node, to run several cameras."),
    ("params", str(CONFIG / "irst.yaml"), "A parameter file."),
    ("weights", "", "Sets detector.weights: a file from `irst train`."),
    ("threshold", "", "Sets detector.threshold, between 0 and 1."),
    ("still_targets", "", "Sets detector.still_targets, such as person,hot_spot."),
    ("use_sim_time", "false", "Follow /clock."),
    ("rviz", "false", "Open RViz."),
    ("rviz_frame", "camera", "RViz's fixed frame, which the bearing rays need."),
)
DETECTOR = ("weights", "threshold", "still_targets")


def nodes(context: LaunchContext) -> list[Node]:
    given = {name: LaunchConfiguration(name).perform(context) for name, _, _ in ARGUMENTS}
    params = Path(given["params"]).expanduser()
    if not params.is_file():  # launch would only warn, and run on the defaults
        raise FileNotFoundError(f"params:={params}: no such file")
    shared = {"namespace": given["namespace"], "output": "screen"}
    clock = {"use_sim_time": given["use_sim_time"].lower() in ("true", "1")}
    # As text, which the node checks: launch would read a file named 1e3 as a number.
    overrides = {
        f"detector.{name}": ParameterValue(given[name], value_type=str)
        for name in DETECTOR
        if given[name]
    } | (clock if clock["use_sim_time"] else {})
    return [
        Node(
            package="irst_ros",
            executable="irst_node",
            name="irst",
            parameters=[str(params), *([overrides] if overrides else [])],
            remappings=[(name, given[name]) for name in ("image", "camera_info", "fix")],
            on_exit=Shutdown(),
            **shared,
        ),
        Node(
            package="rviz2",
            executable="rviz2",
            arguments=["-d", str(CONFIG / "irst.rviz"), "-f", given["rviz_frame"]],
            parameters=[clock],
            condition=IfCondition(given["rviz"]),
            **shared,
        ),
    ]


def generate_launch_description() -> LaunchDescription:
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in ARGUMENTS
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=nodes)])
