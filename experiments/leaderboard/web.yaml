# The rules and the planner on a web service, by cost within an error budget. run.sh puts each trace
# in `load`.
replications: 8
record: none
load: {trace: ../../traces/synthetic-weekly.csv, peak: 3000, stretch: 1d}
cluster:
  profile: web
  fidelity: fluid
  vms: {initial: 60, min: 2, max: 200}
control:
  interval: 1m
  slo: {latency: 250ms, percentile: 95, budget: 0.01}
train: {duration: 2d}
evaluate: {from: 7d}
policies:
  clairvoyant: {model: clairvoyant}
  planner: {model: planner}
  static: {model: static}
  threshold: {model: threshold}
  hpa: {model: hpa}
  kpa: {model: kpa}
  keda: {model: keda}
  pi: {model: pi}
  target_tracking: {model: target_tracking}
  step_scaling: {model: step_scaling}
  autopilot: {model: autopilot}
  react: {model: react}
  holt_winters: {model: holt_winters}
