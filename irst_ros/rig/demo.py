"""`make demo`: a simulated flight through the real node, scored, and saved as a video."""

import contextlib
import sys
from pathlib import Path
from typing import Any

from irst_ros.evaluation.scoring import score_sequence
from irst_ros.io.labels import Label
from irst_ros.io.video.writer import VideoWriter
from irst_ros.rig.live_run import live_node
from irst_ros.settings import Settings
from irst_ros.simulation.scenario import Scenario, raw_frames
from irst_ros.tracking.tracks import Detection
from irst_ros.views.overlay import Mark, Overlay

FRAMES, FPS = 300, 30


def main(video: Path) -> None:
    print(f"Simulating {FRAMES} frames of 640×512 mono16, to play at {FPS} Hz", flush=True)
    images, truths = zip(*raw_frames(Scenario(targets=4).flight(), FRAMES), strict=True)
    with live_node(Settings()) as node:
        run = node.play(images, FPS)
    score = score_sequence(
        (
            [*map(_detection, message.detections)],
            [Label(x, y, track_id=str(name)) for name, (x, y, _, _) in truths[position].items()],
        )
        for position, message in run.detections.items()
    )
    print(run.summary())
    print(f"in those frames: precision {score.precision:.1%}, recall {score.recall:.1%} (3 px)")
    video.parent.mkdir(parents=True, exist_ok=True)
    overlay = Overlay()
    with contextlib.closing(VideoWriter(video, FPS)) as writer:
        for position, message in run.tracks.items():
            image = overlay.draw(images[position], [*map(_mark, message.tracks)])
            # With gaps for skipped frames; 0 would mean no timestamp.
            writer.write(image, 1 + position / FPS)
    print(f"wrote {video}")


def _detection(message: Any) -> Detection:
    box, score = message.bbox, message.results[0].hypothesis.score
    centre = box.center.position
    return Detection(centre.x, centre.y, box.size_x, box.size_y, score, int(message.id))


def _mark(track: Any) -> Mark:
    size = max(track.width, track.height)
    return Mark(track.id, track.state, track.locked, track.x, track.y, size)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
