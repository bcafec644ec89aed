<?xml version="1.0"?>
<!-- Two queues that may each borrow what the other leaves idle, and take back their own. -->
<configuration>
  <property><name>yarn.resourcemanager.scheduler.monitor.enable</name><value>true</value></property>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>serving,training</value></property>
  <property><name>yarn.scheduler.capacity.root.serving.capacity</name><value>1w</value></property>
  <property><name>yarn.scheduler.capacity.root.training.capacity</name><value>3w</value></property>
  <property><name>yarn.scheduler.capacity.user-limit-factor</name><value>-1</value></property>
  <property><name>yarn.scheduler.capacity.maximum-am-resource-percent</name><value>0.5</value></property>
</configuration>
