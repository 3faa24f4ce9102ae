# Every track of one frame.

uint8 WARMING_UP=0  # too few earlier frames to see slow targets against clutter
uint8 RUNNING=1
uint8 BLIND=2       # the picture is blank or frozen, or no usable image arrives

# The image's header.
std_msgs/Header header
uint8 status
# The frame of the bearings' directions.
string bearing_frame
Track[] tracks
