"""Bearings as rays for RViz."""

from geometry_msgs.msg import Point
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from irst_ros.arrays import Array
from irst_ros.tracking.tracks import TrackState

# For display only: a bearing has no range.
RAY_METRES = 10.0
COLOURS = {
    TrackState.CONFIRMED: ColorRGBA(r=0.35, g=1.0, b=0.35, a=1.0),
    TrackState.COASTING: ColorRGBA(r=1.0, g=0.75, b=0.0, a=1.0),
}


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
