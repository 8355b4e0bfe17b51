<?xml version="1.0" encoding="UTF-8"?>
<!-- For simulations. A dozen nodes that start at once miss some of each other's announcements,
     and by default the next would come only after 3 s. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <participant profile_name="packhunt" is_default_profile="true">
    <rtps>
      <builtin><discovery_config>
        <initialAnnouncements>
          <count>12</count>
          <period><sec>0</sec><nanosec>200000000</nanosec></period>
        </initialAnnouncements>
      </discovery_config></builtin>
      <!-- ROS matches types by name. Fast DDS 3.2 can crash as it looks them up from its peers. -->
      <propertiesPolicy><properties><property>
        <name>fastdds.type_propagation</name>
        <value>disabled</value>
      </property></properties></propertiesPolicy>
    </rtps>
  </participant>
</profiles>
