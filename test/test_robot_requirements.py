import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
SCRIPT = ROOT / "tools/robot_requirements.py"
DISTRIBUTIONS = {
    "PIL": "pillow",
    "cv2": "opencv-python-headless",
    "yaml": "pyyaml",
    "tf2_ros": "tf2_ros_py",
}


def requirements_beside(folder, *options, **installed):
    for name, version in installed.items():
        (info := folder / f"{name}-{version}.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
    command = [sys.executable, "-S", SCRIPT, *options]
    return subprocess.run(command, env={"PYTHONPATH": folder}, capture_output=True, text=True)


def test_jetpacks_numpy_and_torch_stay_and_what_they_break_may_be_upgraded(tmp_path):
    torch = "2.5.0a0+872d972e41.nv24.8"
    done = requirements_beside(tmp_path, "--torch", numpy="1.26.4", scipy="1.8.0", torch=torch)
    lines = done.stdout.split()
    assert {line for line in lines if "==" in line[1:-1]} == {"numpy==1.26.4", f"torch=={torch}"}
    names = {line.partition(">")[0] for line in lines}
    assert {"av", "packaging", "scipy", "transforms3d"} <= names
    assert not any(name.startswith("opencv") for name in names)


def test_a_torch_that_is_too_old_is_named_and_not_replaced(tmp_path):
    done = requirements_beside(tmp_path, "--torch", torch="2.3.0")
    assert (done.returncode, done.stdout) == (1, "")
    assert "torch 2.3.0 is installed" in done.stderr


def test_torch_comes_only_when_asked(tmp_path):
    plain = requirements_beside(tmp_path).stdout
    assert "onnxruntime" in plain
    assert "torch" not in plain
    for option in ("--torch", "--tests"):
        assert "torch>=" in requirements_beside(tmp_path, option).stdout


def test_every_library_that_we_import_is_declared():
    source = "\n".join(file.read_text("utf-8") for file in (ROOT / "irst_ros").rglob("*.py"))
    found = re.findall(
        r"(?m)^ *(?:import (\w+)[\w.]*(?: as \w+)?$|from (\w+)[\w.]* import )", source
    )
    imported = set(map("".join, found)) - sys.stdlib_module_names - {"irst_ros"}
    declared = re.findall(r'"([\w-]+)>=', (ROOT / "setup.py").read_text("utf-8"))
    declared += re.findall(r"<(?:exec_)?depend>(\w+)<", (ROOT / "package.xml").read_text("utf-8"))
    assert {"numpy", "rclpy"} <= imported
    assert not {DISTRIBUTIONS.get(name, name) for name in imported} - set(declared)
