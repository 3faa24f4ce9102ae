cmake_minimum_required(VERSION 3.16)
project(vision_msgs)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)

# The bag writer needs the same definitions, and holds the one copy.
get_filename_component(base ../../irst_ros/io/bags/definitions/vision_msgs ABSOLUTE)
file(GLOB messages RELATIVE ${base} ${base}/msg/*.msg)
list(TRANSFORM messages PREPEND "${base}:")
rosidl_generate_interfaces(${PROJECT_NAME} ${messages} DEPENDENCIES geometry_msgs)
ament_package()
