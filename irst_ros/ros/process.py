"""Starts and ends a node's process cleanly."""

import contextlib
import logging
import signal
import sys
import threading
import traceback
from collections.abc import Iterator

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from irst_ros.errors import InputError


class _ToRosLog(logging.Handler):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._log = rclpy.logging.get_logger(name)

    def emit(self, record: logging.LogRecord) -> None:
        # rclpy allows only one severity per calling line.
        if record.levelno >= logging.ERROR:
            self._log.error(record.getMessage())
        elif record.levelno >= logging.WARNING:
            self._log.warning(record.getMessage())
        else:
            self._log.info(record.getMessage())


@contextlib.contextmanager
def ros_process(name: str) -> Iterator[threading.Event]:
    """Yields an event that SIGINT and SIGTERM set. An InputError ends the process with status 1.

    rclpy's own signal handlers would shut down the context while a thread is still publishing.
    """
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        advice = ' ROS cannot read an empty section, value or list: delete it, or write "".'
        sys.exit(f"error: {error}.{advice * ('No value at line' in str(error))}")
    logger = logging.getLogger("irst_ros")
    logger.addHandler(_ToRosLog(name))
    logger.setLevel(logging.INFO)
    try:
        yield stopping
    except InputError as error:
        logger.error("%s", error)
        sys.exit(1)
    finally:
        rclpy.shutdown()


def spin_until(node: Node, stopping: threading.Event) -> None:
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    while not stopping.is_set():
        try:
            executor.spin_once(timeout_sec=0.2)
        except Exception:  # one bad message or request must not end the process
            node.get_logger().error(traceback.format_exc(), throttle_duration_sec=10)
    executor.shutdown()  # otherwise it may be collected after rclpy's shutdown, and raise
