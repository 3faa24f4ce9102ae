# An alert starts or ends. Each START is followed by one END with the same track id.

uint8 START=0
uint8 END=1

# That of the image in which it was decided. With no image, the stamp is the node's time.
std_msgs/Header header
uint8 change
string class_id
# The including zones that the track was in at the START.
string[] zones
# Seconds from the START until the target was last seen.
float64 duration

# The rest shows the target as it was last seen, which for an END can be in an earlier image.

# With its id, pixel, size, score and bearing.
Track track
# The frame of the bearing's direction.
string bearing_frame
# With its position, latitude, longitude and temperature.
Target target
# The frame of the position.
string position_frame
# A grey JPEG of 96 x 96 pixels with the target in its centre.
sensor_msgs/CompressedImage crop
