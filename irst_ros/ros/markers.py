"""For RViz: bearings as rays, and positions as ellipses on the ground."""

import math

import numpy as np
from geometry_msgs.msg import Point
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from irst_ros.arrays import Array
from irst_ros.locating.ground import ELLIPSE_95
from irst_ros.locating.results import Position
from irst_ros.tracking.tracks import Track, TrackState

# For display only: a bearing has no range.
RAY_METRES = 10.0
COLOURS = {
    TrackState.CONFIRMED: ColorRGBA(r=0.35, g=1.0, b=0.35, a=1.0),
    TrackState.COASTING: ColorRGBA(r=1.0, g=0.75, b=0.0, a=1.0),
}
RED = ColorRGBA(r=1.0, g=0.25, b=0.2, a=1.0)
CIRCLE = np.exp(1j * np.linspace(0, 2 * math.pi, 25)).view(float).reshape(-1, 2)


def ray_markers(header: Header, rays: list[tuple[int, TrackState, Array]]) -> MarkerArray:
    """A labelled line for each id, state and direction, from the origin of the header's frame."""
    markers = [Marker(header=header, action=Marker.DELETEALL)]
    for track_id, state, direction in rays:
        if state not in COLOURS:
            continue
        x, y, z = (RAY_METRES * direction).tolist()
        shared = {"header": header, "id": track_id % 2**31, "color": COLOURS[state]}
        line = Marker(
            ns="rays", type=Marker.LINE_LIST, points=[Point(), Point(x=x, y=y, z=z)], **shared
        )
        line.scale.x = 0.02
        label = Marker(ns="ids", type=Marker.TEXT_VIEW_FACING, text=str(track_id), **shared)
        label.scale.z = 0.4
        label.pose.position = Point(x=x, y=y, z=z)
        markers += [line, label]
    return MarkerArray(markers=markers)


def ground_markers(header: Header, tracks: list[Track], places: list[Position]) -> list[Marker]:
    """A labelled 95% ellipse for each track with a position, and a dot for each still target."""
    markers = []
    for track in tracks:
        if track.position is None or track.state not in COLOURS:
            continue
        shared = {"header": header, "id": track.id % 2**31, "color": COLOURS[track.state]}
        variances, axes = np.linalg.eigh(track.position.covariance[:2, :2])
        radii = np.sqrt(ELLIPSE_95 * variances.clip(0))
        outline = track.position.point + np.c_[CIRCLE * radii @ axes.T, np.zeros(len(CIRCLE))]
        ellipse = Marker(
            ns="ellipses", type=Marker.LINE_STRIP, points=[*map(_point, outline)], **shared
        )
        ellipse.scale.x = 0.15
        text = f"{track.kind} {track.id}"
        label = Marker(ns="targets", type=Marker.TEXT_VIEW_FACING, text=text, **shared)
        label.scale.z, label.pose.position = 1.5, _point(track.position.point)
        markers += [ellipse, label]
    if places:
        points = [_point(place.point) for place in places]
        dots = Marker(header=header, ns="places", type=Marker.SPHERE_LIST, points=points, color=RED)
        dots.scale.x = dots.scale.y = dots.scale.z = 0.8
        markers.append(dots)
    return markers


def _point(point: Array) -> Point:
    x, y, z = map(float, point)
    return Point(x=x, y=y, z=z)
