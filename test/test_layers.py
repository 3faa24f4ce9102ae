import ast
import graphlib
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
NAMED_TUPLE = ("_asdict", "_fields", "_make", "_replace")

PROGRAM = """
import sys, numpy, irst_ros, irst_ros.cli.app
settings = irst_ros.Settings(detector={"engine": sys.argv[1]})
irst_ros.Pipeline(settings).process(numpy.zeros((32, 32)), 0)
print(sorted({"rclpy", "torch", "openvino_telemetry"} & set(sys.modules)))
"""


def module_trees():
    for file in PACKAGE.rglob("*.py"):
        module = ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts)
        yield module.removesuffix(".__init__"), ast.parse(file.read_text("utf-8"))


def module_imports():
    """The importing module, and the pieces of the name that it imports."""
    for module, tree in module_trees():
        for node in ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((module, f"{prefix}{alias.name}".split(".")) for alias in node.names)


def imports():
    """As `module_imports`, with the importer's layer."""
    return [(module.split(".")[1], name) for module, name in module_imports() if "." in module]


def test_imports_run_one_way():
    parts = {path.stem for path in PACKAGE.glob("[a-z]*") if path.name != "py.typed"}
    assert parts <= set(LAYERS)
    ours = {(part, name[1]) for part, name in imports() if name[0] == "irst_ros" and name[1:]}
    assert not [pair for pair in ours if LAYERS.index(pair[0]) < LAYERS.index(pair[1])]


def test_no_modules_import_each_other():
    """Imports inside functions count too. `irst_ros` itself imports its names only on demand."""
    modules = {module for module, _ in module_trees()} - {"irst_ros"}
    graph = {module: set() for module in modules}
    for module, name in module_imports():
        # The longest start of the name that is a module.
        starts = (".".join(name[:length]) for length in range(len(name), 0, -1))
        if module in modules and (imported := next((s for s in starts if s in modules), None)):
            graph[module].add(imported)
    assert "irst_ros.results" in graph["irst_ros.pipeline"]
    graphlib.TopologicalSorter(graph).prepare()  # its CycleError names the modules


def test_no_private_name_of_another_module_or_library_is_used():
    def is_private(name):
        return name.startswith("_") and not name.endswith("__") and name not in NAMED_TUPLE

    used = [(module, name) for module, name in module_imports() if any(map(is_private, name))]
    for module, tree in module_trees():
        attributes = [node for node in ast.walk(tree) if isinstance(node, ast.Attribute)]
        own = {node.attr for node in attributes if ast.unparse(node.value) in ("self", "cls")}
        used += [(module, a.attr) for a in attributes if is_private(a.attr) and a.attr not in own]
    assert not used


def test_the_node_loads_no_video_library_or_simulator_at_its_start():
    pytest.importorskip("rclpy")
    unwanted = {"av", "irst_ros.rig", "irst_ros.simulation", "matplotlib", "rosbags", "torch"}
    program = f"import sys, irst_ros.ros.node; print(sorted({unwanted} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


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
