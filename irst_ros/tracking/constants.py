"""The tracker's physical assumptions.

`_SIZES` means multiples of the target's size, and `_WIDTHS` multiples of the image's width. A
margin is a measurement's log-odds minus those of `detector.threshold`. LLR is log-likelihood ratio.
"""

# The motion model.
START_SPEED = 120.0
"""The standard deviation of a new target's velocity, in pixels per second."""
ACCELERATION = 9.0
"""The process noise of any target, in pixels per second per root second."""
ACCELERATION_SIZES = 2.0
"""Added process noise per pixel of size, because a larger target is nearer."""
TURN_RATE = 1.2
"""Added process noise per unit of speed, because a fast target may turn."""
MANOEUVRE_DEVIATIONS = 3.0
"""An innovation of more standard deviations means a manoeuvre, or a jolt of the camera."""
SIZE_SECONDS, POLARITY_SECONDS = 0.09, 0.2
"""The time constants for smoothing a track's size and polarity."""
SIZE_DEVIATION, SIZE_TAIL = 0.45, 2.0
"""The standard deviation of a measured log size, and the exponent of its density's tail."""
POINT_PIXELS = 5.0
"""Below this size, a target's apparent size depends only on the optics."""
WIDE_PIXELS = 40.0
"""From this size, a target has enough detail that clutter does not match its template."""

# Merged measurements of targets that touch.
RESOLVED_PIXELS = 8.0
"""From this size, a box around several targets can be split into their positions."""
GROUP_AREA, GROUP_DEVIATION = 1.25, 0.3
"""A group's minimum area, in target areas, and a split position's deviation, in target sizes."""
GROUP_SECONDS, MIN_GROUP_LOG_ODDS = 0.4, -1.5
"""A track that has coasted for longer, or a weaker measurement, is never part of a group."""

# The camera's motion while it cannot be estimated from the image.
DRIFT_SPEED = 0.1
"""In image widths per second."""
SLEW_WIDTHS, SLEW_SECONDS = 0.2, 0.4
"""The standard deviation of a slew, and the typical time between slews."""
MIN_TRACKS_IN_GATE = 4
"""This many clear targets at their predicted positions rule out a slew."""

# The track score, in log-odds.
MAX_SCORE, MIN_TENTATIVE_SCORE = 12.0, -2.5
CORRELATION_SECONDS = 1 / 30
"""Measurements closer in time than this are not independent."""
MAX_STEP_SECONDS = 0.15
"""A longer time between frames does not increase the weight of a measurement."""
TENTATIVE_SECONDS = 0.4
"""The time constant with which a tentative track's score decays."""
TENTATIVE_MISS = 1.0
WEAK_TRACK_SCORE = 2.0
"""A weak track above this track score lowers the confidence of the other weak tracks."""
MATURITY_SECONDS = 1.0
"""A target that is clearly detected while moving for this long is kept when it stops."""
COAST_FACTOR_SECONDS, MAX_COAST_FACTOR = 2.0, 3.0
"""A track's coasting time is multiplied by its `clear_seconds` / the first, up to the second."""
RECENT_SECONDS = 0.5
"""The time constant of a track's `recent_margin`."""
REST_SECONDS, LEAVING_SECONDS = 0.4, 0.08
"""The time constants with which a track's resting state builds up, and decays when it moves."""
HOVERING_WEIGHT = 0.5
"""The weight in `clear_seconds` of time during which the target is at rest."""
FLOW_SECONDS = 0.3
"""The time constant for smoothing the background's optical flow."""
PARALLAX_SPEED = 20.0
"""In pixels per second. Faster residual flow around a track causes false alarms."""
OWN_SPEED_SHARES = 0.4, 0.7
"""The fraction of a track's speed that no background layer explains: for clutter, and for a target.
"""
FIXED_PIXELS, FIXED_AT_REST = 2.0, 0.2
"""A dust spot stays within this many pixels; and `fixed_to_sensor` while the scene is still."""
WEAK_LLR = 1.0
"""A measurement whose LLR is this far below zero is as likely to be clutter as the target."""
MOVING_SIZES = 1.0
"""The speed, in target sizes per second, above which a target counts as moving."""
CLEAR_MARGIN, START_MARGIN = 2.0, 1.5
"""A margin above the first is a clear detection. One below minus the second starts no track."""
RULED_OUT_MARGIN = 5.0
"""This far below the threshold, a measurement is more likely empty than a faint target."""

# The other sources of a measurement, as log densities per square pixel.
CLUTTER_DENSITY, NEW_TARGET_DENSITY = -6.0, -15.5
CLEAR_TARGET_SEEN = 3.0
"""The log-odds that a recently clear target is measured in the next frame."""
CLUTTER_SLOPE = 2.2
"""The decrease of `CLUTTER_DENSITY` per unit of a measurement's LLR."""
CLUTTER_SECONDS = 0.5
"""The time constant for estimating the rate of one-frame clutter, such as snow."""
TRANSIENT_ODDS = 3.0
"""The odds that a new measurement is one-frame clutter, per such measurement in a frame."""

# The lock.
LOCK_COAST_FACTOR = 3.0
"""A lock coasts for this multiple of `tracker.coast_seconds`."""
SEARCH_PENALTY = 2.0
"""In log-odds. A missing target is searched for in many places, so noise will match in some."""
STUCK_TRUST = 0.4
"""Below this `trust`, a lock that the detector does not support may be stuck on clutter."""
CLICK_PIXELS = 4.0
CLICK_SECONDS, REACTION_SECONDS = 5.0, 1.0
"""The maximum age of a clicked image: with a timestamp, and without one."""
