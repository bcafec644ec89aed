# The rules and the planner on the HBase cluster, by reward. run.sh puts each trace in `load`.
replications: 8
record: none
load: {trace: ../../traces/synthetic-weekly.csv, scale: 1.25, stretch: 1d}
cluster:
  profile: hbase
  vms: {initial: 8, min: 3, max: 15}
control: {reward: total_throughput - 800 * paid_VMs}
train: {duration: 2d}
evaluate: {from: 7d}
policies:
  clairvoyant: {model: clairvoyant}
  planner: {model: planner}
  static: {model: static}
  threshold: {model: threshold}
  hpa: {model: hpa}
  pi: {model: pi}
  target_tracking: {model: target_tracking}
  step_scaling: {model: step_scaling}
  autopilot: {model: autopilot}
  react: {model: react}
  holt_winters: {model: holt_winters}
