<?xml version="1.0" encoding="UTF-8"?>
<!--
Lets thermal frames through Fast DDS, whose default shared-memory segment is smaller than one
640x512 mono16 image. It matters most in the camera's process:

  export FASTRTPS_DEFAULT_PROFILES_FILE=$(ros2 pkg prefix irst_ros)/share/irst_ros/config/fastdds.xml

UDP stays on, so other hosts remain reachable. Between hosts, also raise net.core.rmem_max.
-->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_shared_memory</transport_id>
      <type>SHM</type>
      <segment_size>67108864</segment_size>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>udp</transport_id>
      <type>UDPv4</type>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="large_images" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>large_shared_memory</transport_id>
        <transport_id>udp</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
    </rtps>
  </participant>
</profiles>
