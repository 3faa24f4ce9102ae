"""Training samples: a window, the older frames that the pipeline would align to it, and labels."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from irst_ros.arrays import Array
from irst_ros.detection.architecture import Architecture
from irst_ros.detection.references import RECENT_SECONDS, UNALIGNED_SECONDS, align, in_order
from irst_ros.detection.sampler import sample_frames
from irst_ros.imaging.conditioning import compress, high_pass, shrunk, to_bytes
from irst_ros.imaging.geometry import centre_of, transform, translation
from irst_ros.imaging.local_motion import LocalMotion
from irst_ros.settings import DetectorSettings
from irst_ros.simulation.flight import Flight
from irst_ros.simulation.randomness import log_uniform
from irst_ros.simulation.scenes import Scene
from irst_ros.training.flights import frame_level, random_flight
from irst_ros.training.labels import MAX_OBJECTS, label_maps, objects_of

SIMULATOR_RATE = 30
FRAME_INTERVALS = (0.4, 0.6, 1, 1, 1, 1, 1, 1.2, 1.2, 1.2, 2, 3.3, 3.6, 6)
"""In the simulator's frames: cameras of 100 Hz down to 5 Hz."""
BLACK_HOT_SHARE = 0.16
MARGIN, EDGE_SHARE = 64, 0.15
"""The context's margin around a crop, and the probability that a side is the frame's edge."""


class DetectorSample(NamedTuple):
    planes: Array
    """The aligned references and then the newest frame, conditioned; NaN where not seen."""
    intensity: Array
    """The newest frame, in clutter levels."""
    surroundings: Array
    """The same, coarse and with the margin; NaN beyond the frame."""
    labels: Array
    objects: Array
    """As `objects_of` gives them, padded with zeros."""


@dataclass
class DetectorSamples:
    architecture: Architecture
    settings: DetectorSettings = field(default_factory=DetectorSettings)
    hot_spot_share: float = 0.0
    classes: Sequence[str] = ()
    """Objects of these classes are neither targets nor clutter."""

    def __call__(
        self, rng: np.random.Generator, scene: Scene, side: int, cut_outs: Sequence[Array] = ()
    ) -> DetectorSample:
        architecture = self.architecture
        flight = random_flight(rng, scene, side, self.hot_spot_share, cut_outs)
        sign = -1 if architecture.has_verifier and rng.random() < BLACK_HOT_SHARE else 1
        ages = self._reference_ages(rng, flight)
        intensity = flight.render(0).astype(np.float32)
        detail = high_pass(intensity)
        level = frame_level(rng, flight, detail)
        planes = np.full((architecture.planes, side, side), np.nan, np.float32)
        planes[-1] = compress(detail, level)
        self._add_references(rng, flight, ages, level, planes)
        objects = objects_of(
            flight, planes, max(ages[architecture.geometric :]), architecture, sign, self.classes
        )
        pictures = intensity, _surroundings(rng, flight, intensity)
        fine, coarse = ((sign * (x - intensity.mean()) / level).clip(-6e4, 6e4) for x in pictures)
        return DetectorSample(
            (sign * planes).astype(np.float16),
            fine.astype(np.float16),
            coarse.astype(np.float16),
            label_maps(objects, side, architecture.stride).astype(np.float16),
            np.pad(objects[:MAX_OBJECTS], ((0, max(MAX_OBJECTS - len(objects), 0)), (0, 0))),
        )

    def _add_references(
        self, rng: np.random.Generator, flight: Flight, ages: list[float], level: float, out: Array
    ) -> None:
        architecture, centre = self.architecture, centre_of(flight.shape)
        # In the middle of a large frame, older frames cover the whole crop. Near an edge they
        # may not.
        follows = architecture.geometric and rng.random() < 0.85
        registration = _Registration(rng, flight)
        level_drift = log_uniform(rng, 0.01, 0.25)
        rendered: dict[tuple[float, ...], tuple[Array, Array]] = {}
        for index, age in enumerate(ages):
            if not age:
                continue
            origin, homography = np.zeros(2), np.eye(3)
            if index > 0 and architecture.geometric and architecture.alignment:
                homography = registration.to_older(age)
                origin = np.round(follows * (transform(homography, centre[None])[0] - centre))
            if (key := (age, *origin)) not in rendered:
                older = high_pass(flight.render(-age, origin.astype(int)))
                drifted = level * float(np.exp(rng.normal(0, level_drift * min(age / 15, 1))))
                rendered[key] = compress(older, drifted), translation(*-origin) @ homography
            source, to_source = rendered[key][0], rendered[key][1] if index else homography
            flow = None
            if architecture.has_verifier and index == architecture.references - 1:
                newest, earlier = (to_bytes(shrunk(plane)) for plane in (out[-1], source))
                flow = LocalMotion()(newest, earlier, to_source)
            align(source, to_source, flow, out[index])

    def _reference_ages(self, rng: np.random.Generator, flight: Flight) -> list[float]:
        """Each reference's age in simulator frames, or 0 if it is missing."""
        interval = float(rng.choice(FRAME_INTERVALS))
        if not flight.scene.is_still:
            interval = max(round(interval), 1)
        step = max(interval, 0.8)  # `History` skips frames that come faster

        def frames(seconds: float) -> int:
            return max(round(seconds * SIMULATOR_RATE / step), 1)

        window = frames(self.settings.window_seconds * rng.uniform(0.7, 1.3))
        memory = frames(self.settings.memory_seconds * rng.uniform(0.2, 1.15))
        histories = np.array([0, log_uniform(rng, 1, window + 1), max(window, memory)], int)
        history = int(rng.choice(histories, p=[0.04, 0.16, 0.8]))
        # In a fast pan, older frames no longer overlap the image.
        speed = float(np.abs(flight.pan(0) - flight.pan(-step)).max())
        oldest = min(history, max(int(rng.uniform(100, 250) / (speed + 0.1)), 1))
        window = min(oldest, window)
        # Rendering the whole window for its mutual information would cost four times as much;
        # random scores give the same uneven spacing.
        information = rng.random(window) ** 0.3
        picks = sample_frames(information, self.architecture.frames, rng, self.settings.sampling)
        unaligned = min(frames(UNALIGNED_SECONDS), history if rng.random() < 0.9 else 99)
        recent = min(frames(RECENT_SECONDS), oldest)
        sampled = [window - pick for pick in picks[:-1]]
        counts = in_order(self.architecture, unaligned, oldest, sampled, recent, recent, -1)
        return [count * step if count >= 0 else interval * bool(oldest) for count in counts]


def _surroundings(rng: np.random.Generator, flight: Flight, window: Array) -> Array:
    wide = flight.render(0, margin=MARGIN).astype(np.float32)
    wide[MARGIN:-MARGIN, MARGIN:-MARGIN] = window
    is_edge = rng.random(4) < EDGE_SHARE
    is_edge[0] |= bool(
        flight.sensor and flight.sensor.burnt_in and flight.sensor.burnt_in.data_rows
    )
    for turns in np.flatnonzero(is_edge).tolist():
        np.rot90(wide, turns)[:MARGIN] = np.nan
    return shrunk(wide)


class _Registration:
    """Imitates the camera motion estimate, with small errors and sometimes the wrong layer."""

    def __init__(self, rng: np.random.Generator, flight: Flight) -> None:
        self._rng, self._flight = rng, flight
        self._error = rng.choice([0.03, 0.1, 0.3, 1.0], p=[0.4, 0.35, 0.2, 0.05])
        self._is_stuck = rng.random() < 0.04
        self._drift = rng.normal(0, log_uniform(rng, 0.01, 1), (2, 3)) * (rng.random() < 0.14)

    def to_older(self, age: float) -> Array:
        if self._is_stuck:
            return np.eye(3)
        side, centre = self._flight.shape[0], centre_of(self._flight.shape)
        wrong = self._rng.normal(0, self._error * (0.5 + age / 25) ** 0.7, (2, 3))
        error = np.eye(3)
        error[:2] += (wrong + min(age, 40) * self._drift) * (0.5 / side, 0.5 / side, 1)
        error = translation(*centre) @ error @ translation(*-centre)
        return np.linalg.inv(self._flight.to_ground(-age)) @ error
