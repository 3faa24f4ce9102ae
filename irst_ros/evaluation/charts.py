"""The report's charts and images, as data URIs. No user's text goes into them."""

import base64
import io
from collections.abc import Sequence

import cv2
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from irst_ros.arrays import Array
from irst_ros.evaluation.metrics import Curve, Metrics
from irst_ros.evaluation.outcome import FrameRow

HIT, MISS, FALSE_ALARM = "#0072b2", "#e69f00", "#cc3311"
TIMELINE_COLUMNS = 600
CURVE_POINTS = 500


def precision_recall(curve: Curve) -> str:
    axes, shown = _axes("recall", "precision"), _thinned(curve)
    axes.plot(curve.recall[shown], curve.precision[shown], color=HIT, marker=".", markevery=[-1])
    axes.set_xlim(0, 1.02)
    return _uri(axes)


def by_threshold(curve: Curve) -> str:
    axes, shown = _axes("lowest score that is kept", ""), _thinned(curve)
    for name, colour in (("precision", FALSE_ALARM), ("recall", MISS), ("f1", HIT)):
        values = getattr(curve, name)[shown]
        axes.plot(curve.thresholds[shown], values, color=colour, label=name.replace("f1", "F1"))
    axes.legend(frameon=False)
    return _uri(axes)


def recall_by_scr(bins: list[Metrics], title: str) -> str:
    axes = _axes(title, "recall, with the number of labels")
    names = [f"{b['from']}–{b['to']}" if b["to"] else f"{b['from']}+" for b in bins]
    bars = axes.bar(names, [b["recall"] or 0 for b in bins], color=HIT)
    axes.bar_label(bars, [str(b["labels"] or "") for b in bins], fontsize=8)
    axes.tick_params("x", labelsize=8)
    return _uri(axes)


def timeline(frames: Sequence[FrameRow]) -> list[list[tuple[int, int]]]:
    """For hits, misses and false alarms: the start and length of each run of non-empty columns."""
    counts = np.array([(f.hits, f.misses, f.false_alarms) for f in frames]).reshape(-1, 3)
    starts = np.arange(TIMELINE_COLUMNS) * len(frames) // TIMELINE_COLUMNS
    rows = np.add.reduceat(counts, starts).T > 0 if frames else np.zeros((3, 0), bool)
    edges = (np.flatnonzero(np.diff(row, prepend=False, append=False)) for row in rows)
    return [[(start, end - start) for start, end in row.reshape(-1, 2).tolist()] for row in edges]


def picture(pixels: Array) -> str:
    above = np.nan_to_num(pixels - np.nanmin(pixels))
    stretched = above * (255 / max(float(above.max()), 1e-9))
    return _data_uri("png", cv2.imencode(".png", stretched.astype(np.uint8))[1].tobytes())


def _thinned(curve: Curve) -> Array:
    return np.unique(np.linspace(0, len(curve.recall) - 1, CURVE_POINTS).astype(int))


def _axes(x: str, y: str) -> Axes:
    axes = Figure((4.2, 3.2), tight_layout=True).add_subplot(xlabel=x, ylabel=y, ylim=(0, 1.08))
    axes.spines["top"].set_visible(False)
    axes.spines["right"].set_visible(False)
    return axes


def _uri(axes: Axes) -> str:
    content = io.BytesIO()
    axes.figure.savefig(content, format="svg", metadata={"Date": None})  # type: ignore[union-attr]
    return _data_uri("svg+xml", content.getvalue())


def _data_uri(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
