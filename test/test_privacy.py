"""With a new home and only a loopback network, nothing calls out or leaves a vendor's files."""

import ipaddress
import json
import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

ISOLATED = ["unshare", "--map-root-user", "--net"]
LOOPBACK_UP = """
import fcntl, os, socket, struct, sys
fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sh22x", b"lo", 1))  # SIOCSIFFLAGS, IFF_UP
os.execvp(sys.argv[1], sys.argv[1:])
"""
TRACED = ["strace", "-f", "--seccomp-bpf", "-e", "trace=connect,sendto,sendmsg,sendmmsg", "-o"]
COMMANDS = """
import sys
from irst_ros.cli.app import app
for command in sys.argv[1:]:
    assert not app(command.split(), standalone_mode=False)
"""
NODE = """
import pathlib, numpy
from irst_ros.rig.harness import private_domain
from node_bench import Bench
with private_domain():
    bench = Bench("/private", {"detector.engine": "onnxruntime"}, pathlib.Path("node.log"))
    try:
        bench.feed(bench.publisher(), numpy.random.randint(0, 999, (3, 64, 64), "uint16"))
    finally:
        bench.close()
"""
# Matplotlib keeps a list of the machine's fonts, and ROS its logs.
EXPECTED = (".cache/matplotlib/", ".ros/log/")


@pytest.fixture
def traces_of(tmp_path):
    """Runs a program, and gives the outside addresses that it tried and the files that it left."""
    if not all(map(shutil.which, ("strace", "unshare"))):
        pytest.skip("strace or unshare is absent")
    if subprocess.run([*ISOLATED, *TRACED, os.devnull, "true"], capture_output=True).returncode:
        pytest.skip("this machine allows no network namespace, or no tracing")
    home, log = tmp_path / "home", tmp_path / "calls.log"
    home.mkdir()
    # Telemetry is often silent where it finds that it runs in CI.
    dropped = re.compile(r"XDG_|ORT_|ROS_HOME|ROS_LOG|CI$|GITHUB_")
    environment = {name: value for name, value in os.environ.items() if not dropped.match(name)}
    folders = [Path(__file__).parent, Path(__file__).parents[1], *filter(None, sys.path)]
    environment |= {"HOME": str(home), "PYTHONPATH": os.pathsep.join(map(str, folders))}

    def traces_of(program, *arguments):
        command = [*ISOLATED, sys.executable, "-c", LOOPBACK_UP, *TRACED, log]
        command += [sys.executable, "-c", program, *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        tried = re.findall(r'port=htons\((\d+)\)[^}"]*"([^"]+)"', log.read_text("latin-1"))
        files = (str(file.relative_to(home)) for file in home.rglob("*") if file.is_file())
        return {
            *(f"{host}:{port}" for port, host in tried if is_outside(host, port)),
            *(file for file in files if not file.startswith(EXPECTED)),
        }

    return traces_of


def is_outside(host, port):
    """A name server may listen on loopback, and pass the question on."""
    return port == "53" or not ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback


def test_the_watch_sees_an_attempt_and_a_file(traces_of):
    program = "import pathlib, socket; socket.socket().connect_ex(('127.0.0.1', 53));"
    program += "pathlib.Path('~/id').expanduser().touch()"
    assert traces_of(program) == {"127.0.0.1:53", "id"}


def test_the_commands_keep_to_themselves(traces_of, tmp_path):
    recipe = {"steps": 1, "batch": 2, "crop": 48, "made_up_scenes": 1, "validation_batches": 1}
    (tmp_path / "recipe.yaml").write_text(json.dumps(recipe | {"learning_rate": 0.001}))
    engines = filter(find_spec, ("onnxruntime", "openvino"))
    assert not traces_of(
        COMMANDS,
        "simulate flight --frames 6 --size 64x64",
        *(f"detect flight --out a --video a.mp4 --set detector.engine={name}" for name in engines),
        "eval flight --out scores",
        "calibrate flight --out camera.yaml",
        "export --out a.onnx",
        "train --recipe recipe.yaml --out a.safetensors",
        "bench --frames 2 --rounds 1 --size 64x48 --peer a.onnx --set detector.engine=onnxruntime",
    )


def test_the_node_keeps_to_itself(traces_of):
    pytest.importorskip("rclpy")
    assert not traces_of(NODE)
