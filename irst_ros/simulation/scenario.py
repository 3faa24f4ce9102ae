"""A ready-made flight over a landscape, as a camera's 16-bit frames with labels."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from irst_ros.arrays import Array
from irst_ros.imaging.geometry import centre_of, is_inside, translation
from irst_ros.simulation.flight import Body, Flight
from irst_ros.simulation.randomness import RandomPath, log_uniform
from irst_ros.simulation.scenes import Scene, make_scene
from irst_ros.simulation.sensor import Sensor
from irst_ros.simulation.sprites import Sprite

# As raw thermal data: a few hundred counts on a pedestal of thousands.
PEDESTAL, COUNTS_PER_LEVEL = 7000, 4
NOISE = 1.5
BLUR = 0.6


@dataclass(frozen=True)
class Scenario:
    width: int = 640
    height: int = 512
    targets: int = 3
    seed: int = 0
    camera_speed: float = 1.0
    """Typical pixels per frame."""
    contrast: float = 50.0
    """A typical target's peak, on the scene's scale of 0 to 255. The noise is 1.5."""

    def flight(self, scene: Scene | None = None) -> Flight:
        rng = np.random.default_rng(self.seed)
        shape = (self.height, self.width)
        scene = scene or make_scene(rng, max(int(1.3 * max(shape)), 256), sky=0.4)
        room = min(shape) / 10
        pan = RandomPath(rng, (self.camera_speed, room), (self.camera_speed / 4, 1.0))
        flight = Flight(
            scene,
            shape,
            translation(*(centre_of(scene.pictures[0].shape) - centre_of(shape) - pan.middle)),
            pan,
            roll_and_zoom=RandomPath(rng, (2e-4 * self.camera_speed, 0.02)),
            sensor=Sensor.plain(rng, NOISE, defects=2e-5),
            exposure=0.3,
        )
        for _ in range(self.targets):
            path = RandomPath(rng, (log_uniform(rng, 0.3, 1.5), 1.5 * room))
            middle = centre_of(shape) * (1 + rng.uniform(-0.5, 0.5, 2)) + pan.middle
            sprite = Sprite(rng, log_uniform(rng, 0.6, 5), BLUR)
            peak = self.contrast * log_uniform(rng, 0.7, 1.4)
            flight.bodies.append(Body(sprite, middle - path.middle, path, _steady(peak)))
        return flight


def raw_frames(
    flight: Flight, count: int, rate: float = 30.0
) -> Iterator[tuple[Array, dict[int, Array]]]:
    """Each mono16 frame, and by id the x, y, width and height of the targets in it."""
    for time in (np.arange(count) * 30 / rate).tolist():
        counts = PEDESTAL + COUNTS_PER_LEVEL * flight.render(time).astype(np.float32)
        targets = flight.targets(time)
        in_view = np.flatnonzero(is_inside(targets[:, :2], flight.shape)).tolist()
        yield np.rint(counts).astype(np.uint16), {index + 1: targets[index] for index in in_view}


def _steady(peak: float) -> Callable[[float], float]:
    return lambda time: peak
