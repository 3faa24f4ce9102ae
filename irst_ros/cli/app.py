"""The `irst` command. Subcommands import their modules late, so that `--help` is fast."""

import logging
import signal
import sys
from typing import Annotated

import typer

import irst_ros
from irst_ros.cli.bench import bench
from irst_ros.cli.calibrate import calibrate
from irst_ros.cli.common import messages
from irst_ros.cli.detect import detect
from irst_ros.cli.evaluate import evaluate
from irst_ros.cli.experiments import experiments
from irst_ros.cli.export import export
from irst_ros.cli.review import review
from irst_ros.cli.simulate import simulate
from irst_ros.cli.train import train
from irst_ros.errors import InputError

app = typer.Typer(
    help="Find and track small targets in thermal video.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(detect)
app.command()(review)
app.command("eval")(evaluate)
app.command()(simulate)
app.command()(train)
app.command()(calibrate)
app.command()(export)
app.command()(experiments)
app.command()(bench)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        typer.echo(f"irst {irst_ros.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Typer reads the options that come before a subcommand from this function."""


class _AboveProgressBar(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        level = "" if record.levelno < logging.WARNING else f"{record.levelname.lower()}: "
        messages.print(level + record.getMessage())


def _hang_up(number: int, frame: object) -> None:
    signal.signal(number, signal.SIG_IGN)  # a closing terminal sends it twice
    raise KeyboardInterrupt


def run() -> None:
    logger = logging.getLogger("irst_ros")
    logger.addHandler(_AboveProgressBar())
    logger.setLevel(logging.INFO)
    # Like Ctrl-C, so that output files are closed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # by nohup
        signal.signal(signal.SIGHUP, _hang_up)
    try:
        app()
    except (InputError, OSError) as error:
        messages.print(f"error: {error}")
        sys.exit(1)
