"""Options and output that the commands share."""

import re
from collections.abc import Callable, Generator, Iterable
from pathlib import Path
from typing import Annotated, TypeVar

import typer
from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TextColumn
from rich.table import Column, Table

from irst_ros.errors import InputError

Item = TypeVar("Item")

# Without markup, so that a file's name is printed as it is.
results = Console(markup=False, emoji=False, highlight=False)
messages = Console(markup=False, emoji=False, highlight=False, stderr=True, soft_wrap=True)


def positive(value: float | None) -> float | None:
    if value is not None and not 0 < value < 1e6:
        raise typer.BadParameter("it must be a positive number")
    return value


Config = Annotated[Path | None, typer.Option(help="Settings as YAML, or a ROS parameter file.")]
Assignments = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="NAME=VALUE", help="One setting, such as detector.threshold=0.8."
    ),
]
Fps = Annotated[
    float | None,
    typer.Option(
        callback=positive, help="Frames per second. Default: from the input's timestamps, else 30."
    ),
]
Radius = Annotated[
    float,
    typer.Option(
        callback=positive, help="A detection within this many pixels of a point label is a hit."
    ),
]
Topic = Annotated[str, typer.Option(help="A bag's image topic, if it has several.")]
LabelTopic = Annotated[
    str, typer.Option(help="A bag's Detection2DArray topic that holds the labels.")
]
AreStills = Annotated[
    bool | None,
    typer.Option(
        "--stills/--sequence",
        help="Whether a folder holds unrelated stills or one sequence. Default: decided from"
        " the images.",
        show_default=False,
    ),
]
Jobs = Annotated[
    int, typer.Option(min=0, help="Sequences to process in parallel; 0 for one per core.")
]
Ray = Annotated[
    str, typer.Option(metavar="ADDRESS", help="Run on this Ray cluster: HOST:PORT, or auto.")
]
TrackerOnly = Annotated[
    bool,
    typer.Option(
        "--tracker-only", help="Turn the detector off, and follow only the locked target."
    ),
]


def progress_bar() -> Progress:
    _, *bar = Progress.get_default_columns()
    title = TextColumn("{task.description}", markup=False)
    return Progress(title, *bar, MofNCompleteColumn(), console=messages, transient=True)


def with_progress(items: Iterable[Item], total: int, title: str) -> Generator[Item, None, None]:
    with progress_bar() as bar:
        yield from bar.track(items, total or None, description=title)


def progress_hook(title: str) -> Callable[[Iterable[Item], int], Iterable[Item]]:
    return lambda items, total: with_progress(items, total, title)


def show_table(titles: list[str], rows: Iterable[list[str]]) -> None:
    first, *others = titles
    columns = (Column(title, justify="right") for title in others)
    table = Table(Column(first, overflow="fold"), *columns, box=box.SIMPLE_HEAD, padding=0)
    for row in rows:
        table.add_row(*row)
    results.print(table)


def percent(fraction: float | None) -> str:
    return "-" if fraction is None else f"{100 * fraction:.1f}"


def parse_pair(text: str, separator: str, option: str, example: str) -> tuple[float, float]:
    try:
        first, second = map(float, text.lower().replace("×", "x").split(separator))
    except ValueError:
        raise InputError(f"{option} '{text}': write two numbers, as in {example}") from None
    return first, second


def parse_time(text: str, option: str) -> float:
    if not re.fullmatch(r"(\d+:){0,2}\d*\.?\d+", text.strip()):
        raise InputError(f"{option} '{text}': write seconds or [H:]M:S, as in 90.5 or 1:30.5")
    return sum(float(part) * 60**place for place, part in enumerate(text.split(":")[::-1]))


def parse_size(text: str) -> tuple[int, int]:
    width, height = parse_pair(text, "x", "--size", "640x512")
    if not (width.is_integer() and height.is_integer() and min(width, height) >= 16):
        raise InputError(f"--size '{text}': the sides must be whole numbers, 16 or more")
    return int(width), int(height)


def refuse_input(inputs: Iterable[Path], output: Path) -> None:
    """Refuse an output that is one of the inputs, under any name."""
    if output.exists() and any(file.exists() and output.samefile(file) for file in inputs):
        raise InputError(f"{output} is an input; choose another name for the output")
