"""Scores one labelled sequence."""

import itertools
import logging
import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from irst_ros.errors import InputError
from irst_ros.evaluation.locking import first_target, locked_detections
from irst_ros.evaluation.outcome import Outcome
from irst_ros.evaluation.scoring import RADIUS
from irst_ros.evaluation.stills import detections_in_stills, labels_to_score
from irst_ros.io.frame import Frame
from irst_ros.io.labels import Labels
from irst_ros.io.labels.loading import required_labels
from irst_ros.io.paths import is_bag
from irst_ros.io.sequences import ReadOptions, open_sequence
from irst_ros.io.stills import Stills, open_footage
from irst_ros.pipeline import Pipeline
from irst_ros.running import ProgressHook, no_progress, process_all
from irst_ros.settings import Settings
from irst_ros.tracking.tracks import Detection

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Evaluation:
    settings: Settings = field(default_factory=Settings)
    radius: float = RADIUS
    options: ReadOptions = field(default_factory=ReadOptions)
    lock_first: bool = False
    """Lock on the first label, and score only that track, until its target's last label."""
    every: int = 1
    """Use one frame in this many, as a slower camera would give them."""

    def of(self, path: Path, progress: ProgressHook = no_progress) -> Outcome:
        if self.options.recorded_topic:
            return self._of_recorded(path, progress)
        sequence = open_footage(path, self.options, self.settings.camera)
        labels, pipeline = required_labels(sequence, self.options), Pipeline(self.settings)
        frames = itertools.islice(sequence, 0, None, self.every)
        if isinstance(sequence, Stills):
            if self.lock_first:
                raise InputError(f"{path}: a lock needs a sequence, and these are stills")
            labels = labels_to_score(labels, self.settings.detector.still_targets)
            found = detections_in_stills(pipeline, frames)
        elif self.lock_first:
            labels = first_target(labels)
            found = locked_detections(pipeline, frames, labels)
        else:
            found = ((frame, result.detections) for frame, result in process_all(pipeline, frames))
        return self.scored(progress(found, math.ceil(sequence.length / self.every)), labels)

    def scored(self, found: Iterable[tuple[Frame, list[Detection]]], labels: Labels) -> Outcome:
        outcome = Outcome(self.radius)
        for frame, detections in found:
            here, ignored = labels.get(frame.number, []), labels.ignored.get(frame.number, [])
            outcome.add(frame.number, frame.stamp, frame.image, detections, here, ignored)
        return outcome

    def _of_recorded(self, path: Path, progress: ProgressHook) -> Outcome:
        from irst_ros.io.bags.annotations import Annotations, only_label_topic
        from irst_ros.io.bags.frames import IMAGE_TYPES
        from irst_ros.io.bags.recording import Recording

        if not is_bag(path):
            raise InputError(f"{path}: --recorded needs a bag")
        topic, recording = self.options.recorded_topic, Recording(path)
        if recording.topics_of(*IMAGE_TYPES):
            bag = open_sequence(path, topic=self.options.topic)
            labels = required_labels(bag, self.options)
            detections = Annotations.of_images(bag).detections(topic)
            if unanswered := bag.length - len(detections):
                logger.warning(
                    "%s: %d images have no message, so they count as having no detections",
                    path,
                    unanswered,
                )
            found = ((frame, detections.get(frame.number, [])) for frame in bag)
            return self.scored(progress(found, bag.length), labels)
        if not (label_topic := self.options.label_topic or only_label_topic(recording, topic)):
            raise InputError(f"{path}: this bag has no images, so its labels must be a topic in it")
        annotations = Annotations.without_images(recording, topic, label_topic)
        labels, detections = annotations.labels(label_topic), annotations.detections(topic)
        outcome = Outcome(self.radius)
        for k, stamp in enumerate(annotations.stamps.tolist()):
            outcome.add(k, stamp / 1e9, None, detections.get(k, []), labels.get(k, []))
        return outcome
