"""ros2 launch irst_ros demo.launch.py rviz:=true

Plays a simulated flight, or source:=PATH, into the node. It takes irst.launch.py's arguments too.
"""

from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, Shutdown
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration, ThisLaunchFileDir
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    source = ParameterValue(LaunchConfiguration("source"), value_type=str)
    return LaunchDescription(
        [
            DeclareLaunchArgument(
                "source", default_value="", description="A video or image folder."
            ),
            IncludeLaunchDescription(
                PythonLaunchDescriptionSource([ThisLaunchFileDir(), "/irst.launch.py"])
            ),
            Node(
                package="irst_ros",
                executable="player",
                namespace=LaunchConfiguration("namespace"),
                parameters=[{"source": source, "loop": True}],
                remappings=[("image", LaunchConfiguration("image"))],
                output="screen",
                on_exit=Shutdown(),
            ),
        ]
    )
