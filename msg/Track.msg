# One target. Pixels are the source image's, with pixel centres on whole numbers.

uint8 TENTATIVE=0  # too little evidence so far
uint8 CONFIRMED=1  # seen in this frame
uint8 COASTING=2   # not seen in this frame; the position is predicted
uint8 LOST=3       # sent once, as the track ends

# From 1, and never reused.
uint64 id
uint8 state
bool locked
# Seconds.
float64 age

float64 x
float64 y
# Pixels per second against the background.
float64 velocity_x
float64 velocity_y
# Of x, y, velocity_x and velocity_y, row by row.
float64[16] covariance

float64 width
float64 height
# From 0 to 1.
float64 score
# Peak contrast, in standard deviations of the surroundings.
float64 signal_to_clutter

# Where the target was sought in this frame.
sensor_msgs/RegionOfInterest roi
Bearing bearing
