# What do faults cost, and does an autoscaler make up for them? A day's cycle on HBase, without
# faults, with random ones, and with three VMs lost at once at the peak.
replications: 20
load:
  sine: {mean: 20000, amplitude: 7000, period: 1d}
cluster:
  profile: hbase
  vms: {initial: 10, min: 4, max: 15}
control: {interval: 1m}
evaluate: {duration: 1d}
policies:
  fixed: {model: static}
  hpa: {model: hpa}
cases:
  none: {}
  crashes:
    cluster.faults: {crash_every: 12h, failed_boots: 0.2}
  slow_nodes:
    cluster.faults: {slow_every: 1d, slow_for: 20m, slow_speed: 0.4}
  rack:
    cluster.faults.script: [{at: evaluate+12h, kind: crash, vms: 3}]
