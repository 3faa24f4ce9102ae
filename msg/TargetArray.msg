# One target for each of a frame's detections.

# The image's header.
std_msgs/Header header
# The frame of the positions.
string position_frame
Target[] targets
