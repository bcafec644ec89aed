# A Tirasim study: four autoscalers meet the same load on the same replicas behind a load balancer.
#
#   tirasim run study.yaml                    runs it into study.db, and compares the policies
#   tirasim report study.db -o report.html    gives the tables and figures as one page
#   tirasim tune study.yaml                   searches for each policy's best settings first
#   tirasim describe                          lists every engine, setting and metric
#
# Edit it and run it again: only what has changed is computed. Paths count from this file.

seed: 1
replications: 10 # runs of each policy, each with other random numbers

# Requests a second. For a trace of your own, start from `tirasim init --profile web --trace FILE`.
load:
  sine: {mean: 1000, amplitude: 800, period: 1d}
  bursts: {every: 4h, factor: 1.5, duration: 10m}

cluster:
  profile: web
  vms: {initial: 30, min: 2, max: 100} # with min: 0, kpa and keda scale to zero
  service: {distribution: exponential, mean: 20ms} # the CPU time of a request
  boot: 10s # until a new replica serves
  routing: least_connections # or random, round_robin, two_choices, shared

control:
  interval: 1m # the windows in which the objective is judged
  slo: {latency: 150ms, percentile: 95}
  # What a good policy earns: here a window that misses the objective costs as much as 1000 CPUs.
  reward: -paid_VMs * number_of_CPUs - 1000 * slo_missed

evaluate: {duration: 1d}

policies:
  fixed: {model: static, vms: 45}
  hpa: {model: hpa, target: 70} # Kubernetes' autoscaler, on CPU use
  kpa: {model: kpa} # Knative's, on the requests in flight
  tracking: {model: target_tracking} # AWS's
  # A program of your own, which needs `tirasim run --allow-code`:
  # mine: {model: external, command: [python3, agent.py]}

# Any setting can be swept, by its dotted path:
# sweep:
#   cluster.boot: [10s, 1m, 5m]

# What `tirasim check study.db` holds the results to:
# expect:
#   - {policy: hpa, metric: reward, not_worse_than: fixed}
