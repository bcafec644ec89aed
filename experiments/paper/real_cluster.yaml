# The author's experiment on a real HBase cluster, on our model of that cluster. He recorded no
# results for it, so there is nothing to expect. He trained from a file; here the engines explore.
name: real_cluster
replications: 30
load:
  sine: {mean: 30000, amplitude: 12000, period: 200m, phase: 150m, step: 10m}
  read_fraction: 1
cluster:
  profile: hbase
  vms: {initial: 8, min: 4, max: 15}
  # His VMs stayed booted, and he allowed 70 s for the database to start or stop on them.
  boot: 0s
  join: 70s
  leave: 70s
control:
  interval: 10m
  wait_for_actions: false
  reward: total_throughput - 800 * number_of_VMs
train: {steps: 1000, epsilon: 0.5}
evaluate: {steps: 42}
policies:
  mdp_dt:
    model: MDP-DT
    actions: &actions {no_op: [0], add_VMs: [1, 2], remove_VMs: [1, 2]}
    discount: 0.5
    initial_qvalues: 0
    initial_parameters: &sizes {number_of_VMs: {values: [4, 6, 8, 10, 12, 14]}}
    parameters: &metrics [number_of_VMs, RAM_size, number_of_CPUs, storage_capacity, "%_free_RAM",
                          "%_CPU_usage", io_reqs, next_load, "%_read_load", mem_free, mem_total,
                          total_latency]
    split_error: 0.005
    min_measurements: 5
    criterion: any_point
    consider_transitions: false
    update_algorithm: value_iteration
  q_dt:
    model: Q-DT
    actions: *actions
    discount: 0.5
    initial_qvalues: 0
    learning_rate: 0.5
    initial_parameters: *sizes
    parameters: *metrics
    split_error: 0.005
    min_measurements: 10
  mdp:
    model: MDP
    actions: *actions
    discount: 0.5
    initial_qvalues: 0
    parameters: &grid
      number_of_VMs: {values: [4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]}
      next_load: {limits: [0, 18000, 22000, 26000, 30000, 34000, 38000, 42000, 60000]}
    update_algorithm: value_iteration
    update_error: 0.1
  q_learning:
    model: Q-learning
    actions: *actions
    discount: 0.5
    initial_qvalues: 0
    learning_rate: 0.5
    parameters: *grid
  # Not the author's: these show what there was to gain.
  fixed: {model: static, vms: 10}
  clairvoyant: {model: clairvoyant}
