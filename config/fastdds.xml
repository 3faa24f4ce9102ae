<?xml version="1.0" encoding="UTF-8"?>
<!--
Lets thermal frames through Fast DDS, whose default shared-memory segment is smaller than one
640x512 mono16 image. It matters most in the camera's process:

  export FASTRTPS_DEFAULT_PROFILES_FILE=$(ros2 pkg prefix irst_ros)/share/irst_ros/config/fastdds.xml
  export FASTDDS_DEFAULT_PROFILES_FILE=$FASTRTPS_DEFAULT_PROFILES_FILE  # its name from Kilted on

It opens no network transport, so ROS's own settings decide whether other hosts are reachable.
Between hosts, also raise net.core.rmem_max.
-->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_shared_memory</transport_id>
      <type>SHM</type>
      <segment_size>33554432</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="large_images" is_default_profile="true">
    <rtps>
      <!-- For when ROS keeps to localhost, and so turns the built-in transports off. -->
      <userTransports>
        <transport_id>large_shared_memory</transport_id>
      </userTransports>
      <!-- The built-in shared-memory segment is twice this. -->
      <sendSocketBufferSize>16777216</sendSocketBufferSize>
    </rtps>
  </participant>
</profiles>
