"""The zones as outlines for the overlay."""

import numpy as np

from irst_ros.imaging.front_end import FrontEnd
from irst_ros.imaging.preparation import regions_of
from irst_ros.io.frame import Frame
from irst_ros.locating.camera import CameraModel
from irst_ros.locating.optics import Optics
from irst_ros.locating.outlines import border_in_picture
from irst_ros.results import Result
from irst_ros.settings import Settings
from irst_ros.views.overlay import Outline
from irst_ros.zones import PIXELS

INCLUDING, EXCLUDING = (255, 220, 90), (90, 90, 255)


class ZoneOutlines:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._zones = settings, settings.zones.parsed()
        self._optics: tuple[tuple[int, ...], Optics] | None = None

    def of(self, frame: Frame, result: Result) -> list[Outline]:
        """A zone that cannot be placed, without a camera model or a pose, is left out."""
        outlines = []
        for zone, includes in self._zones:
            name = f"{zone.name} ({'included' if includes else 'excluded'})"
            colour = INCLUDING if includes else EXCLUDING
            if zone.space == PIXELS:
                outlines.append(Outline(name, np.array(zone.corners), colour))
            elif result.has_bearings and (camera := self._camera(frame, result.shape)):
                ground = self._settings.ground.height
                pieces = border_in_picture(zone, camera, frame.pose, ground, result.shape)
                outlines += [Outline(name, piece, colour, is_closed=False) for piece in pieces]
        return outlines

    def _camera(self, frame: Frame, shape: tuple[int, ...]) -> CameraModel | None:
        """The model that gave the bearings."""
        if self._optics is None or self._optics[0] != shape:
            regions = regions_of(FrontEnd(self._settings.input, None, shape), shape)
            self._optics = shape, Optics(self._settings.camera.field_of_view, *regions)
        return self._optics[1].model(frame.camera)
