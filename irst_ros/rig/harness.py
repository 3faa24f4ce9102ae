"""The real node in a process of its own, with a camera and a listener in this one."""

import contextlib
import math
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import rclpy
import yaml
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from irst_ros.errors import InputError
from irst_ros.ros.process import spin_until

START_SECONDS = 120


@contextlib.contextmanager
def private_domain() -> Iterator[None]:
    """ROS on this machine only, in a domain that a robot nearby is unlikely to use."""
    os.environ["ROS_DOMAIN_ID"] = str(40 + os.getpid() % 60)
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield
    finally:
        rclpy.shutdown()


def node_command(namespace: str, parameters: Mapping[str, Any], module: str = "main") -> list[str]:
    command = [
        sys.executable,
        "-m",
        f"irst_ros.ros.{module}",
        "--ros-args",
        "-r",
        f"__ns:={namespace}",
    ]
    for name, value in parameters.items():
        command += [
            "-p",
            f"{name}:={yaml.safe_dump([value], default_flow_style=True, width=math.inf)[1:-2]}",
        ]
    return command


class Rig:
    def __init__(
        self, namespace: str, parameters: Mapping[str, Any], log: IO[str] | None = None
    ) -> None:
        self.process = subprocess.Popen(node_command(namespace, parameters), stdout=log, stderr=log)
        self.node = Node("rig", namespace=namespace)
        self.diagnostics: dict[str, str] = {}
        """The node's latest report."""
        self._name = f"{namespace}/irst"
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 10)
        self._stopping = threading.Event()
        self._spinner = threading.Thread(target=spin_until, args=(self.node, self._stopping))
        self._spinner.start()

    def close(self) -> None:
        self.process.terminate()
        try:
            self.process.wait(20)
        finally:
            self.process.kill()
            self._stopping.set()
            self._spinner.join()
            self.node.destroy_node()

    def wait_for(self, condition: Callable[[], Any], seconds: float = START_SECONDS) -> bool:
        deadline = time.monotonic() + seconds
        while not condition():
            if self.process.poll() is not None:
                raise InputError(f"the node ended with status {self.process.returncode}")
            if time.monotonic() > deadline:
                return False
            time.sleep(0.002)
        return True

    def wait_until_active(self) -> None:
        """Waits for the first diagnostics report, which also gives discovery a second to finish."""
        if not self.wait_for(lambda: self.diagnostics):
            raise InputError(f"the node did not start within {START_SECONDS} s")

    def next_report(self) -> dict[str, str]:
        latest = self.diagnostics
        self.wait_for(lambda: self.diagnostics is not latest)
        return self.diagnostics

    def megabytes(self) -> float:
        """The node's resident memory."""
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        for status in message.status:
            if status.name == self._name:
                values = {pair.key: pair.value for pair in status.values}
                self.diagnostics = values | {"message": status.message}
