cmake_minimum_required(VERSION 3.16)
project(irst_ros)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(sensor_msgs REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/Bearing.msg msg/Event.msg msg/Target.msg msg/TargetArray.msg msg/Track.msg
  msg/TrackArray.msg srv/Lock.srv
  DEPENDENCIES geometry_msgs sensor_msgs std_msgs
)

# The generators already install a Python package of this name, so ours goes in on top of it.
ament_get_python_install_dir(python_dir)
install(DIRECTORY irst_ros/ DESTINATION ${python_dir}/irst_ros
  PATTERN "__pycache__" EXCLUDE
  PATTERN "*.pyc" EXCLUDE
  PATTERN "io/bags/definitions/irst_ros/msg" EXCLUDE
)
# In the checkout this is a link to msg/. --symlink-install needs its whole path in the pattern.
install(DIRECTORY msg DESTINATION ${python_dir}/irst_ros/io/bags/definitions/irst_ros)

install(PROGRAMS scripts/irst scripts/irst_node scripts/player DESTINATION lib/${PROJECT_NAME})
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} PATTERN "__pycache__" EXCLUDE)

if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)
  ament_add_pytest_test(pytest test TIMEOUT 2400 WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
