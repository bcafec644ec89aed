# How does an autoscaler fare when training jobs can preempt its VMs? The cluster needs from 4 to 14
# of the 24 slots over the day, and its queue is guaranteed 6, 12 or 16 of them.
replications: 10
load:
  sine: {mean: 8000, amplitude: 5000, period: 1d}
cluster:
  profile: ideal
  vms: {initial: 6, min: 2, max: 20}
  cpus: 1
  ram_mb: 4096
  service: {distribution: exponential, mean: 0.8ms}
  boot: 2m
yarn:
  scheduler: shared-queues.xml
  nodes: {count: 6, memory_mb: 16384, vcores: 16}
  queue: root.serving
  jobs:
    - name: train
      type: TENSORFLOW
      queue: root.training
      arrivals: {gap: {distribution: exponential, mean: 2h}}
      duration: {mean: 1h, sd: 30m}
      am: {memory_mb: 4096}
      ps: {count: 2, memory_mb: 4096}
      worker: {count: 4, max_count: 12, memory_mb: 4096}
control:
  interval: 5m
  reward: total_throughput - 400 * number_of_VMs
  slo: {latency: 10ms, served: 0.99}
evaluate: {duration: 2d}
policies:
  fixed: {model: static, vms: 14}
  hpa: {model: hpa}
sweep:
  yarn.properties.root.serving.capacity: [1w, 3w, 6w]
