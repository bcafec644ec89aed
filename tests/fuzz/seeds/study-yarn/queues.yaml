yarn:
  scheduler: q.xml
  nodes: [{count: 3, memory_mb: 16384, vcores: 16}, {count: 1, label: gpu}]
  jobs: [{queue: root.a, duration: 1m, worker: {count: 2}, ps: {count: 1}}]
==> q.xml <==
<?xml version="1.0"?>
<configuration>
<property><name>yarn.scheduler.capacity.legacy-queue-mode.enabled</name><value>false</value></property>
<property><name>yarn.scheduler.capacity.root.queues</name><value>a, b,c</value><final>true</final></property>
<property><name>share</name><value>40</value></property>
<property><name>yarn.scheduler.capacity.root.a.capacity</name><value>${share}</value></property>
<property><name>yarn.scheduler.capacity.root.a.maximum-capacity</name><value>80.5</value></property>
<property><name>yarn.scheduler.capacity.root.a.accessible-node-labels</name><value>gpu</value></property>
<property><name>yarn.scheduler.capacity.root.a.accessible-node-labels.gpu.capacity</name><value>100</value></property>
<property name="yarn.scheduler.capacity.root.b.capacity" value="2w"/>
<property><name>yarn.scheduler.capacity.root.b.queues</name><value>x</value></property>
<property><name>yarn.scheduler.capacity.root.b.x.capacity</name><value>[memory=50%,vcores=3w]</value></property>
<property><name>yarn.scheduler.capacity.root.c.capacity</name><value>[memory=2Gi,vcores=2]</value></property>
</configuration>
