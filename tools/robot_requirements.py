"""Prints pip requirements that leave the system's NumPy, SciPy, OpenCV and torch as they are.

cv_bridge is built against the system's NumPy and OpenCV, and Jetson's torch is a special build.

Usage: python tools/robot_requirements.py [--tests]
"""

import ast
import re
import sys
from importlib import metadata
from pathlib import Path

KEPT = ("numpy", "scipy", "torch")
FOR_TESTS = ["hypothesis", "pytest>=7"]

setup = ast.parse(Path(__file__).parents[1].joinpath("setup.py").read_text("utf-8"))
keywords = {node.arg: node.value for node in ast.walk(setup) if isinstance(node, ast.keyword)}
for requirement in ast.literal_eval(keywords["install_requires"]):
    name = re.split("[<>=]", requirement)[0]
    if name in KEPT and (installed := next(iter(metadata.distributions(name=name)), None)):
        print(f"{name}=={installed.version}")
    elif not name.startswith("opencv"):
        print(requirement)
if "--tests" in sys.argv:
    print(*FOR_TESTS, sep="\n")
