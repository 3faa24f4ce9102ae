"""`irst bench`"""

import contextlib
from typing import Annotated

import typer

from irst_ros.cli import common
from irst_ros.errors import InputError


def bench(
    size: Annotated[
        list[str] | None, typer.Option(metavar="WxH", help="More frame sizes to time.")
    ] = None,
    targets: Annotated[int, typer.Option(min=0, max=1000, help="At the other sizes.")] = 10,
    frames: Annotated[int, typer.Option(min=1, help="In each timed run.")] = 200,
    rounds: Annotated[int, typer.Option(min=1)] = 5,
    node: Annotated[bool, typer.Option("--node", help="Also time the node, over DDS.")] = False,
    soak: Annotated[
        int, typer.Option(min=0, help="Only watch the node's memory over this many frames.")
    ] = 0,
    config: common.Config = None,
    assignments: common.Assignments = None,
) -> None:
    """Time the whole pipeline beside the paper's bare network, and the node."""
    from irst_ros.evaluation.benchmark import median_times, paper_timer, pipeline_timer
    from irst_ros.pipeline import Pipeline
    from irst_ros.settings import load_settings
    from irst_ros.simulation.scenario import Scenario

    settings = load_settings(config, assignments or [])
    sizes = [common.parse_size(text) for text in size or ["640x512"]]
    if node or soak:
        try:
            from irst_ros.ros import benchmark as live
        except ImportError as error:
            raise InputError(
                f"timing the node needs ROS 2; `make bench` sets it up ({error})"
            ) from None
    show = common.results.print
    show(f"engine: {Pipeline(settings).engine_name}")
    if soak:
        for line in live.soak(settings, soak):
            show(line, soft_wrap=True)
        return
    scenarios = [Scenario(256, 256, targets=1), *(Scenario(*pair, targets) for pair in sizes)]
    with contextlib.ExitStack() as stack:
        timers = [pipeline_timer(stack, settings, scenario, frames) for scenario in scenarios]
        paper, *times = median_times([paper_timer(), *timers], rounds)
    show(f"paper network, 256×256, CPU, eager float32: {1000 * paper:.0f} ms")
    for scenario, seconds in zip(scenarios, times, strict=True):
        what = f"{scenario.width}×{scenario.height}, targets: {scenario.targets}"
        ratio = f", {paper / seconds:.0f}× the paper network's speed" * (scenario is scenarios[0])
        show(f"whole pipeline, {what}: {1000 * seconds:.2f} ms{ratio}", soft_wrap=True)
    if node:
        for line in live.rates(settings, targets):
            show(line, soft_wrap=True)
