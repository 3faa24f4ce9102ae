"""Training samples: a crop, the older crops that the pipeline would pick, and labels."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from irst_ros.arrays import Array
from irst_ros.detection.architecture import Architecture
from irst_ros.detection.sampler import sample_frames
from irst_ros.imaging.conditioning import compress, high_pass
from irst_ros.imaging.geometry import centre_of, transform, translation
from irst_ros.settings import DetectorSettings
from irst_ros.simulation.flight import Flight
from irst_ros.simulation.randomness import log_uniform
from irst_ros.simulation.scenes import Scene
from irst_ros.training.flights import frame_level, random_flight
from irst_ros.training.labels import label_maps

OUT_OF_VIEW = translation(1e4, 1e4)


class DetectorSample(NamedTuple):
    frames: Array
    """Conditioned crops: the references, then the frame to detect in."""
    to_source: Array
    """For each reference, the homography from the newest crop, with a registration error."""
    labels: Array


@dataclass
class DetectorSamples:
    architecture: Architecture
    side: int
    settings: DetectorSettings = field(default_factory=DetectorSettings)
    hot_spot_share: float = 0.0

    def __call__(self, rng: np.random.Generator, scene: Scene) -> DetectorSample:
        flight = random_flight(rng, scene, self.side, self.hot_spot_share)
        ages = self._reference_ages(rng, flight)
        current = high_pass(flight.render(0))
        level = frame_level(rng, flight, current)
        # Following the ground stands for the middle of a large frame; not following, its edge.
        follows = self.architecture.geometric and rng.random() < 0.8
        error = rng.choice([0.03, 0.1, 0.3, 1.0], p=[0.35, 0.35, 0.22, 0.08])
        level_drift = log_uniform(rng, 0.01, 0.25)
        frames, to_source = [], []
        for index, age in enumerate(ages):
            if age == 0:
                frames.append(np.zeros_like(current))
                to_source.append(OUT_OF_VIEW)
                continue
            origin, homography = np.zeros(2, int), np.eye(3)
            if index > 0 and self.architecture.geometric and self.architecture.alignment:
                homography = np.linalg.inv(flight.to_ground(-age))
                centre = centre_of(flight.shape)
                origin = np.round(follows * (transform(homography, centre[None])[0] - centre))
                wrong = self._registration_error(rng, error * (0.5 + age / 25) ** 0.7)
                homography = translation(*-origin) @ homography @ wrong
            older = high_pass(flight.render(-age, origin.astype(int)))
            frames.append(compress(older, level * float(np.exp(rng.normal(0, level_drift)))))
            to_source.append(homography)
        frames.append(compress(current, level))
        if not self.architecture.geometric and ages[0] == 0:
            frames = frames[-1:] * len(frames)
        return DetectorSample(
            np.array(frames, np.float16),
            np.array(to_source, np.float32),
            label_maps(flight.targets(0), self.side, self.architecture.stride),
        )

    def _reference_ages(self, rng: np.random.Generator, flight: Flight) -> list[int]:
        """How many frames back each reference lies; 0 where there is none."""
        window = round(self.settings.window * rng.uniform(0.6, 1.4))
        memory = round(self.settings.memory * rng.uniform(0.2, 1.15))
        histories = np.array([0, rng.integers(1, window + 1), max(window, memory)])
        oldest = int(rng.choice(histories, p=[0.06, 0.14, 0.8]))
        # In a fast pan, older frames no longer overlap the picture.
        speed = float(np.abs(flight.pan(0) - flight.pan(-1)).max())
        oldest = min(oldest, int(150 / (speed + 0.1)))
        window = min(oldest, window)
        # Rendering the whole window for its mutual information would cost four times as much;
        # random scores give the same uneven spacing.
        information = rng.random(window) ** 0.3
        picks = sample_frames(information, self.architecture.frames, rng, self.settings.sampling)
        ages = [window - pick for pick in picks[:-1]]
        if not self.architecture.geometric:
            return ages
        unaligned = min(oldest, 10) if oldest or rng.random() < 0.7 else 10
        return [unaligned, oldest, *ages]

    def _registration_error(self, rng: np.random.Generator, pixels: float) -> Array:
        error = np.eye(3)
        error[:2] += rng.normal(0, pixels, (2, 3)) * (0.5 / self.side, 0.5 / self.side, 1)
        centre = centre_of((self.side, self.side))
        return translation(*centre) @ error @ translation(*-centre)
