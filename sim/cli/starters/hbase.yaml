# A Tirasim study: three autoscaling policies meet the same load on the same modelled cluster.
#
#   tirasim run study.yaml                    runs it into study.db, and compares the policies
#   tirasim report study.db -o report.html    gives the tables and figures as one page
#   tirasim tune study.yaml                   searches for each policy's best settings first
#   tirasim describe                          lists every engine, setting and metric
#
# Edit it and run it again: only what has changed is computed. Paths count from this file.

seed: 1
replications: 5 # runs of each policy, each with other random numbers

# Operations a second. For a trace of your own, start from `tirasim init --trace FILE`.
load:
  sine: {mean: 20000, amplitude: 12000, period: 1d}

cluster:
  profile: hbase # or cassandra, or ideal
  vms: {initial: 8, min: 4, max: 15}
  boot: {distribution: lognormal, mean: 97s, sd: 20s}

control:
  interval: 5m # between decisions
  # What a good policy earns: here a VM costs 800 operations a second, and a millisecond 1000.
  reward: total_throughput - 800 * paid_VMs - 1000 * total_latency
  slo: {latency: 10ms, served: 0.99}

train: {duration: 24d, epsilon: 0.5} # the learning engines explore, and nothing is scored
evaluate: {duration: 2d}

policies:
  fixed: {model: static, vms: 10}
  threshold: {model: threshold}
  tree: # Tiramola's MDP with a decision tree
    model: MDP-DT
    parameters: [number_of_VMs, next_load, "%_CPU_usage", total_latency]
    initial_parameters:
      number_of_VMs: {values: [4, 6, 8, 10, 12, 14]}
    actions: {no_op: [0], add_VMs: [1, 2], remove_VMs: [1, 2]}
    initial_qvalues: 0
    discount: 0.81
    split_error: 0.00019
    min_measurements: 3
    stat_test: welch_ttest
    update_algorithm: value_iteration
    strategy: start
  # A program of your own, which needs `tirasim run --allow-code`:
  # mine: {model: external, command: [python3, agent.py]}

# Any setting can be swept, by its dotted path:
# sweep:
#   cluster.boot.mean: [1m, 5m, 15m]

# What `tirasim check study.db` holds the results to:
# expect:
#   - {policy: threshold, metric: reward, not_worse_than: fixed}
