"""Prints pip requirements that leave the system's NumPy, SciPy, OpenCV and torch as they are.

cv_bridge is built against the system's NumPy and OpenCV, and Jetson's torch is a special build.
"""

import ast
import re
from importlib import metadata
from pathlib import Path

setup = ast.parse(Path(__file__).parents[1].joinpath("setup.py").read_text("utf-8"))
keywords = {node.arg: node.value for node in ast.walk(setup) if isinstance(node, ast.keyword)}
installed = {package.name.lower(): package.version for package in metadata.distributions()}
for requirement in ast.literal_eval(keywords["install_requires"]):
    name = re.split("[<>=]", requirement)[0]
    if name in ("numpy", "scipy", "torch") and name in installed:
        print(f"{name}=={installed[name]}")
    elif not name.startswith("opencv"):
        print(requirement)
