import ast
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from staging import ordinary, run

from irst_ros.errors import FROM_ROS

PACKAGE = Path(__file__).parents[1] / "irst_ros"
# Each part may import those before it.
LAYERS = [
    *("arrays", "errors", "files", "clock", "zones", "settings", "locating", "tracking", "imaging"),
    *("models", "detection", "appearance", "measuring", "hot_spots", "describing", "results"),
    *("alerting", "pipeline", "io", "running", "views", "simulation", "training", "evaluation"),
    *("review", "experiments", "msg", "srv", "ros", "rig", "cli", "__main__"),
]

PROGRAM = """
import sys, numpy, irst_ros, irst_ros.cli.app
settings = irst_ros.Settings(detector={"engine": sys.argv[1]})
irst_ros.Pipeline(settings).process(numpy.zeros((32, 32)), 0)
print(sorted({"rclpy", "torch", "openvino_telemetry"} & set(sys.modules)))
"""


def imports():
    """The importing part, and the name that it imports."""
    for file in PACKAGE.rglob("*.py"):
        part = file.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom) and part in LAYERS:
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((part, f"{prefix}{alias.name}".split(".")) for alias in node.names)


def test_imports_run_one_way():
    parts = {path.stem for path in PACKAGE.glob("[a-z]*") if path.name != "py.typed"}
    assert parts <= set(LAYERS)
    ours = {(part, name[1]) for part, name in imports() if name[0] == "irst_ros"}
    assert not [pair for pair in ours if LAYERS.index(pair[0]) < LAYERS.index(pair[1])]


def test_the_tracker_imports_no_image_code():
    used = {name[name[0] == "irst_ros"] for part, name in imports() if part == "tracking"}
    assert "numpy" in used
    assert not used & {"cv2", "PIL", "torch", "imaging", "detection", "appearance"}


def test_only_the_nodes_and_their_rig_import_ros():
    def is_ros(name):
        return name[0] in FROM_ROS or name[0].endswith(("_msgs", "_srvs", "_interfaces"))

    assert {part for part, name in imports() if is_ros(name)} == {"ros", "rig"}


@pytest.mark.parametrize("engine", ["onnxruntime", "openvino"])
def test_once_exported_the_pipeline_loads_no_ros_torch_or_telemetry(engine):
    if not find_spec(engine):
        pytest.skip(f"{engine} is absent")
    run(ordinary()[0][:1], detector__engine=engine)
    assert subprocess.check_output([sys.executable, "-c", PROGRAM, engine], text=True) == "[]\n"


@pytest.mark.parametrize(
    ("entry", "missing", "cure"),
    [
        ("irst_ros.ros.main", "rclpy", "source ROS 2"),
        ("irst_ros.ros.main", "pydantic", "robot_requirements.py"),
        ("irst_ros", "typer", "robot_requirements.py"),
    ],
)
def test_a_missing_import_names_the_interpreter_and_the_cure(entry, missing, cure):
    if missing == "pydantic":
        pytest.importorskip("rclpy")
    program = f"import runpy, sys; sys.modules['{missing}'] = None; "
    program += f"runpy.run_module('{entry}', run_name='__main__')"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 1
    assert all(words in done.stderr for words in (missing, sys.executable, cure))
    assert "Traceback" not in done.stderr
