"""`irst bench`"""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from irst_ros.cli import common
from irst_ros.errors import InputError

if TYPE_CHECKING:
    from irst_ros.io.frame import Frame
    from irst_ros.models.runtimes import Runtime
    from irst_ros.pipeline import Pipeline
    from irst_ros.settings import Settings


def bench(
    footage: Annotated[
        list[Path] | None,
        typer.Argument(help="Videos, image folders or bags. Default: a simulated flight."),
    ] = None,
    peer: Annotated[
        Path | None,
        typer.Option(metavar="FILE.onnx", help="Also time this network, with the same runtime."),
    ] = None,
    size: Annotated[
        list[str] | None, typer.Option(metavar="WxH", help="Simulated frame sizes to time.")
    ] = None,
    targets: Annotated[
        int, typer.Option(min=0, max=1000, help="Targets in a simulated flight.")
    ] = 10,
    frames: Annotated[int, typer.Option(min=1, help="The most frames in each round.")] = 200,
    rounds: Annotated[int, typer.Option(min=1, help="How often each clip is timed.")] = 5,
    node: Annotated[bool, typer.Option("--node", help="Also time the node, over DDS.")] = False,
    soak: Annotated[
        int, typer.Option(min=0, help="Only measure the node's memory, over this many frames.")
    ] = 0,
    fps: common.Fps = None,
    topic: common.Topic = "",
    config: common.Config = None,
    assignments: common.Assignments = None,
) -> None:
    """Measure the time per frame of the pipeline, and optionally of the node or another network."""
    from irst_ros.io.sequences import open_sequence
    from irst_ros.pipeline import Pipeline
    from irst_ros.settings import load_settings

    settings = load_settings(config, assignments or [])
    sizes = [common.parse_size(text) for text in size or ([] if footage else ["640x512"])]
    clips: list[tuple[str, Iterable[Frame]]] = [
        *((path.name, open_sequence(path, fps, topic, settings.camera)) for path in footage or []),
        *(("simulated", _simulated(*pair, targets, frames, fps)) for pair in sizes),
    ]
    if node or soak:
        try:
            from irst_ros.rig import benchmark as live
        except ImportError as error:
            raise InputError(
                f"timing the node needs ROS 2; `make bench` sets it up ({error})"
            ) from None
    peer_setup = (peer, _runtime(settings)) if peer else None
    pipeline = Pipeline(settings)
    _show(f"engine: {pipeline.engine_name}")
    if soak:
        for line in live.soak(settings, soak):
            _show(line)
        return
    for name, source in clips:
        if not (clip := list(itertools.islice(source, frames))):
            raise InputError(f"{name}: it has no frames")
        _time_clip(pipeline, name, clip, rounds, peer_setup)
        for line in live.rates(settings, [frame.image for frame in clip]) if node else ():
            _show(line)


def _show(line: str) -> None:
    common.results.print(line, soft_wrap=True)


def _simulated(
    width: int, height: int, targets: int, count: int, fps: float | None
) -> Iterator["Frame"]:
    from irst_ros.imaging.intensity import check_size
    from irst_ros.io.frame import DEFAULT_FPS, Frame
    from irst_ros.simulation.scenario import Scenario, raw_frames

    check_size(width, height)
    flight, rate = Scenario(width, height, targets).flight(), fps or DEFAULT_FPS
    for number, (image, _) in enumerate(raw_frames(flight, count, rate)):
        yield Frame(number, number / rate, image)


def _runtime(settings: "Settings") -> "Runtime":
    from irst_ros.detection.architecture import read_detector
    from irst_ros.detection.engines import choose_runtime

    architecture = read_detector(settings.detector.weights).architecture
    if runtime := choose_runtime(architecture, settings.detector):
        return runtime
    raise InputError("--peer runs on the CPU; set detector.engine to openvino or onnxruntime")


def _time_clip(
    pipeline: "Pipeline",
    name: str,
    clip: list["Frame"],
    rounds: int,
    peer_setup: tuple[Path, "Runtime"] | None,
) -> None:
    from irst_ros.evaluation.benchmark import time_frames
    from irst_ros.evaluation.peer import Peer

    height, width = clip[0].image.shape[:2]
    peer = Peer(*peer_setup, (height, width)) if peer_setup else None
    timing = time_frames(pipeline, clip, rounds, peer.seconds if peer else float)
    _show(
        f"{name}, {width}×{height}, {timing.frames} frames, {timing.tracks:.1f} tracks:"
        f" {1000 * timing.seconds:.2f} ms per frame"
    )
    if peer:
        _show(
            f"the peer, {peer.runs_per_frame:.3g} × {peer.size[0]}×{peer.size[1]}:"
            f" {1000 * timing.peer_seconds:.2f} ms;"
            f" the pipeline is {timing.peer_seconds / timing.seconds:.2f}× as fast"
        )
