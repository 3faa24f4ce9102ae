# The direction to a target. One camera gives no range.

# False without a camera model, or without the transform to the fixed frame at the image's stamp.
# The other fields are then zero.
bool valid

# A unit vector in TrackArray's bearing_frame.
geometry_msgs/Vector3 direction

# Radians. Azimuth is positive to the left, and elevation upwards. They count from the fixed
# frame's x axis, or without a fixed frame from the optical axis.
float64 azimuth
float64 elevation

# Of azimuth and elevation, row by row. It includes the error in the image and the uncertainty of
# an extrapolated pose, but not errors in tf itself.
float64[4] covariance

# Radians per second against the background, so without the camera's own turning.
float64 azimuth_rate
float64 elevation_rate
