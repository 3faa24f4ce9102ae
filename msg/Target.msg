# What is known about a detection beyond the picture. Numbers that are not known are NaN.

# As in Detection2D and Track.
uint64 id
string class_id

# On the ground, in TargetArray's position_frame. Metres.
geometry_msgs/Point position
# Of x, y and z, row by row.
float64[9] covariance
# Degrees, WGS 84.
float64 latitude
float64 longitude

# The image's value at the target's hottest pixel, or at a cold target's coldest.
float64 intensity
# That value in degrees Celsius.
float64 temperature
