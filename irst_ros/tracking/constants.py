"""The tracker's physical assumptions. Sizes are a target's own; widths are the picture's."""

# How targets move.
START_SPEED = 120.0
"""The deviation of a new target's velocity, in pixels a second."""
ACCELERATION = 9.0
"""How fast a velocity wanders, in pixels a second per root second: for any target,"""
ACCELERATION_SIZES = 2.0
"""more for each pixel of its size, since a larger one is nearer,"""
TURN_RATE = 1.2
"""and more for each unit of its speed, since a fast one may turn."""
MANOEUVRE_DEVIATIONS = 3.0
"""A measurement further than this from its prediction means a manoeuvre or a jolt."""
SIZE_SECONDS, POLARITY_SECONDS = 0.09, 0.2
"""The memories of its size, and of whether it is hot or cold."""
SIZE_DEVIATION, SIZE_TAIL = 0.45, 2.0
"""Of the logarithm of a measured size, and the power by which its density falls far out."""
POINT_PIXELS = 5.0
"""Below this size the optics decide how wide a target looks."""
WIDE_PIXELS = 40.0
"""From this size a target shows enough detail that no clutter looks like it."""

# Targets that touch.
RESOLVED_PIXELS = 8.0
"""From this size, the box around several targets says where each of them is."""
GROUP_AREA, GROUP_DEVIATION = 1.25, 0.3
"""That box's least area, in one target's, and the deviation of those places, in sizes."""
GROUP_SECONDS, MIN_GROUP_LOG_ODDS = 0.4, -1.5
"""A track that was unseen for longer, or a weaker measurement, belongs to no group."""

# How a camera moves while the picture cannot show it.
DRIFT_SPEED = 0.1
"""In widths a second."""
SLEW_WIDTHS, SLEW_SECONDS = 0.2, 0.4
"""The deviation of a slew, and the usual time from one to the next."""
MIN_TRACKS_IN_GATE = 4
"""So many clear targets at their predicted places show that there was none."""

# The track score, in log-odds.
MAX_SCORE, MIN_TENTATIVE_SCORE = 12.0, -2.5
CORRELATION_SECONDS = 1 / 30
"""Measurements closer in time than this are not independent."""
MAX_STEP_SECONDS = 0.15
"""A long gap between frames is no evidence."""
TENTATIVE_SECONDS = 0.4
"""The memory of a track that is not yet confirmed."""
TENTATIVE_MISS = 1.0
WEAK_TRACK_SCORE = 2.0
"""A weak track with a higher score casts doubt on the other weak ones."""
MATURITY_SECONDS = 1.0
"""A target that is clearly seen moving for this long stays a target when it stops."""
COAST_FACTOR_SECONDS, MAX_COAST_FACTOR = 2.0, 3.0
"""One that was seen moving for a multiple of the first may be hidden for that multiple of
`tracker.coast_seconds`, up to the second."""
RECENT_SECONDS = 0.5
"""The memory of how sure the detector has been of a track."""
REST_SECONDS, LEAVING_SECONDS = 0.4, 0.08
"""How long the detector must see a target at rest in a place, and how soon moving on undoes it."""
HOVERING_WEIGHT = 0.5
"""What a second counts for in which it is clearly seen, but at rest."""
FLOW_SECONDS = 0.3
"""The memory of how the scenery around a target moves."""
PARALLAX_SPEED = 20.0
"""In pixels a second. Scenery that slides faster against the background gives false alarms."""
OWN_SPEED_SHARES = 0.4, 0.7
"""The share of a track's speed that no layer of scenery explains: for clutter, and for a target."""
FIXED_PIXELS, FIXED_AT_REST = 2.0, 0.2
"""A speck of dust stays this close to its pixel; and how much that says with the scene at rest."""
WEAK_LLR = 1.0
"""A measurement whose evidence is this far below zero is as likely clutter as the target."""
MOVING_SIZES = 1.0
"""The speed, in sizes a second, above which a target counts as moving."""
CLEAR_MARGIN, START_MARGIN = 2.0, 1.5
"""Log-odds from the threshold: above, the detector is sure; below, no track is started."""
RULED_OUT_MARGIN = 5.0
"""This far below the threshold, a measurement more likely shows nothing than a faint target."""

# What else a measurement may be, as the log of its density for each square pixel.
CLUTTER_DENSITY, NEW_TARGET_DENSITY = -6.0, -15.5
CLEAR_TARGET_SEEN = 3.0
"""The log-odds that a target which was clear of late is measured in the next frame."""
CLUTTER_SLOPE = 2.2
"""How much the first falls for each unit of a measurement's evidence."""
CLUTTER_SECONDS = 0.5
"""The memory of how many measurements led nowhere."""
TRANSIENT_ODDS = 3.0
"""The odds that a new measurement is such a speck, for each one in a frame."""

# The lock.
LOCK_COAST_FACTOR = 3.0
"""In units of `tracker.coast_seconds`."""
SEARCH_PENALTY = 2.0
"""In log-odds. A missing target is sought in many places, so noise matches in some."""
STUCK_TRUST = 0.4
"""Below this trust, a lock that only its template holds may be on clutter."""
CLICK_PIXELS = 4.0
CLICK_SECONDS, REACTION_SECONDS = 5.0, 1.0
"""How old a clicked image may be: with its stamp, and without."""
