"""Prints pip requirements that leave the system's NumPy, OpenCV and torch as they are.

cv_bridge is built against the system's NumPy and OpenCV, and Jetson's torch is a special build.
SciPy is not pinned: pip keeps the system's unless that refuses the installed NumPy.

Usage: python tools/robot_requirements.py [--tests]
"""

import ast
import re
import sys
from importlib import metadata
from pathlib import Path

KEPT = ("numpy", "torch")
FOR_ROS = [
    "packaging>=24.2",  # with Humble's own, the setuptools that torch brings breaks colcon build
    "transforms3d>=0.4.2",  # Humble's own, under tf_transformations, fails from NumPy 1.24 on
]
FOR_TESTS = ["hypothesis", "pytest>=7"]


def numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:2]]


def for_robot(requirement: str) -> str:
    name = re.split("[<>=]", requirement)[0]
    if name not in KEPT or not (installed := next(iter(metadata.distributions(name=name)), None)):
        return requirement
    if numbers(installed.version) < numbers(requirement):
        sys.exit(
            f"error: {name} {installed.version} is installed, and irst_ros needs {requirement}."
            " Upgrade it first; on a Jetson, take NVIDIA's build for JetPack 6.1 or later"
        )
    return f"{name}=={installed.version}"


setup = ast.parse(Path(__file__).parents[1].joinpath("setup.py").read_text("utf-8"))
keywords = {node.arg: node.value for node in ast.walk(setup) if isinstance(node, ast.keyword)}
ours = ast.literal_eval(keywords["install_requires"])
lines = [for_robot(requirement) for requirement in ours if not requirement.startswith("opencv")]
print(*lines, *FOR_ROS, *FOR_TESTS * ("--tests" in sys.argv), sep="\n")
