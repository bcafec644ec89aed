# The autoscalers on the HBase profile, with quick boots and slow ones.
name: cluster
replications: 5
record: none
load: {trace: ../../traces/synthetic-daily.log.gz, read_fraction: 1, to: 3d}
cluster:
  vms: {initial: 8, min: 3, max: 15}
control: {interval: 5m}
train: {duration: 2d, epsilon: 0.5}
policies:
  fixed: {model: static, vms: 9}
  threshold: {model: threshold}
  hpa: {model: hpa}
  target_tracking: {model: target_tracking}
  step_scaling: {model: step_scaling}
  autopilot: {model: autopilot}
  holt_winters: {model: holt_winters}
  react: {model: react}
  planner: {model: planner}
  clairvoyant: {model: clairvoyant}
sweep:
  cluster.boot: [90s, 10m]
expect:
  - {file: cluster-floors.csv, metric: score}
  - {metric: unserved, at_most: 0.05}
  - {policy: clairvoyant, not_worse_than: planner}
  - {policy: planner, not_worse_than: holt_winters}
