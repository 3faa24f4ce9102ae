"""The node's benchmarks: keeping up, overload, and memory over a long run."""

import itertools
import statistics
import time
from collections.abc import Iterable, Iterator

from sensor_msgs.msg import Image

from irst_ros.arrays import Array
from irst_ros.pipeline import Pipeline
from irst_ros.rig.live_run import LiveNode, live_node
from irst_ros.settings import Settings
from irst_ros.simulation.scenario import Scenario, raw_frames

SECONDS = 10
SOAK_PARTS = 10


def rates(settings: Settings, images: list[Array]) -> Iterator[str]:
    frames, (height, width) = _endless(images), images[0].shape[:2]
    with live_node(settings) as node:
        node.play(itertools.islice(frames, 30), 30)  # the first frame of a size sets the engine up
        for fps in (30, 60, 100):
            run = node.play(itertools.islice(frames, SECONDS * fps), fps)
            tracks = sum(len(m.detections) for m in run.detections.values()) / len(run.detections)
            yield f"node, {width}×{height} at {fps} Hz, {tracks:.1f} tracks: {run.summary()}"
        yield _overhead(node, settings, list(itertools.islice(frames, 120)))
        before = node.rig.next_report()
        fps = round(3000 / float(run.report["processing_ms"]))
        run = node.play(itertools.islice(frames, SECONDS * fps), fps)
        skipped, lost = (
            int(run.report[key]) - int(before[key])
            for key in ("frames_skipped", "frames_lost_in_transport")
        )
        yield (
            f"node, overloaded at {fps} Hz: {run.summary()}; a frame takes"
            f" {run.report['processing_ms']} ms; counted {skipped} skipped and {lost} lost"
        )
        for view in ("heatmap", "attention", "overlay"):
            node.rig.node.create_subscription(Image, f"irst/debug/{view}", len, 1, raw=True)
        run = node.play(itertools.islice(frames, SECONDS * 30), 30)
        yield f"node, with three debug images at 30 Hz: {run.summary()}"
        yield f"node's memory: {node.rig.megabytes():.0f} MB"


def _overhead(node: LiveNode, settings: Settings, images: list[Array]) -> str:
    """The node and a bare pipeline take turns on the same frames, at the same pace."""
    pipeline, in_node, alone = Pipeline(settings), [], []
    for _ in range(3):
        in_node.append(float(node.play(images, 30).report["latency_ms"]))
        alone.append(statistics.median(_paced_milliseconds(pipeline, images[:60], 30)))
    whole, own = statistics.median(in_node), statistics.median(alone)
    return f"node, receipt to publishing: {whole:.1f} ms, {whole / own:.2f}× the pipeline's own"


def _paced_milliseconds(pipeline: Pipeline, images: Iterable[Array], fps: float) -> Iterator[float]:
    for image in images:
        start = time.monotonic()
        pipeline.process(image, start)
        yield 1000 * (spent := time.monotonic() - start)
        time.sleep(max(1 / fps - spent, 0))


def soak(settings: Settings, count: int) -> Iterator[str]:
    """Measures memory over many small frames, because a leak grows per frame and not per pixel."""
    flight = Scenario(160, 120, targets=3).flight()
    frames = _endless([image for image, _ in raw_frames(flight, 400)])
    with live_node(settings) as node:
        report = node.play(itertools.islice(frames, 100), 100).report
        fps = 700 / float(report["processing_ms"])
        while int(report["frames_processed"]) < count:
            report = node.play(itertools.islice(frames, max(count // SOAK_PARTS, 2)), fps).report
            yield f"{report['frames_processed']} frames processed: {node.rig.megabytes():.1f} MB"


def _endless(images: list[Array]) -> Iterator[Array]:
    """Forwards and backwards, so that the image never jumps."""
    return itertools.cycle(images + images[-2:0:-1])
