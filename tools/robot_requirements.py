"""Prints pip requirements that leave the system's NumPy, OpenCV and torch as they are.

cv_bridge is built against the system's NumPy and OpenCV, and Jetson's torch is a special build.
SciPy is not pinned: pip keeps the system's unless that refuses the installed NumPy.
"""

import argparse
import ast
import re
import sys
from importlib import metadata
from pathlib import Path

KEPT = ("numpy", "torch")
FOR_ROS = [
    "transforms3d>=0.4.2",  # Humble's own, under tf_transformations, fails from NumPy 1.24 on
]
FOR_TORCH = [
    "packaging>=24.2",  # with Humble's own, the setuptools that torch brings breaks colcon build
    "setuptools<80",  # as colcon asks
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


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--torch", action="store_true", help="for CUDA, or for training")
parser.add_argument("--tests", action="store_true", help="for colcon test; includes --torch")
options = parser.parse_args()
with_torch = options.torch or options.tests

setup = ast.parse(Path(__file__).parents[1].joinpath("setup.py").read_text("utf-8"))
keywords = {node.arg: node.value for node in ast.walk(setup) if isinstance(node, ast.keyword)}
ours = ast.literal_eval(keywords["install_requires"])
left_out = ("opencv",) if with_torch else ("opencv", "torch")
lines = [for_robot(requirement) for requirement in ours if not requirement.startswith(left_out)]
print(*lines, *FOR_ROS, *FOR_TORCH * with_torch, *FOR_TESTS * options.tests, sep="\n")
