import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[1] / "tools/robot_requirements.py"


def requirements_beside(folder, **installed):
    for name, version in installed.items():
        (info := folder / f"{name}-{version}.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
    command = [sys.executable, "-S", SCRIPT]
    return subprocess.run(command, env={"PYTHONPATH": folder}, capture_output=True, text=True)


def test_jetpacks_numpy_and_torch_stay_and_what_they_break_may_be_upgraded(tmp_path):
    torch = "2.5.0a0+872d972e41.nv24.8"
    lines = requirements_beside(tmp_path, numpy="1.26.4", scipy="1.8.0", torch=torch).stdout.split()
    assert {line for line in lines if "==" in line[1:-1]} == {"numpy==1.26.4", f"torch=={torch}"}
    names = {line.partition(">")[0] for line in lines}
    assert {"av", "packaging", "scipy", "transforms3d"} <= names
    assert not any(name.startswith("opencv") for name in names)


def test_a_torch_that_is_too_old_is_named_and_not_replaced(tmp_path):
    done = requirements_beside(tmp_path, torch="2.3.0")
    assert (done.returncode, done.stdout) == (1, "")
    assert "torch 2.3.0 is installed" in done.stderr
