"""Runs the `irst` command as a user does."""

import csv
import subprocess
import sys

COMMAND = [sys.executable, "-m", "irst_ros"]


def irst(*arguments, status=0):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done.stdout + done.stderr


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))
