# MDP-DT as the author ran it, starting from 55 leaves.
model: MDP-DT
actions: {no_op: [0], add_VMs: [1], remove_VMs: [1]}
discount: 0.5
initial_qvalues: 0
parameters: [number_of_VMs, RAM_size, number_of_CPUs, storage_capacity, "%_free_RAM",
             "%_CPU_usage", I/O_per_sec, total_load, "%_read_load", total_latency]
stat_test: welch_ttest
split_error: 0.001
min_measurements: 5
strategy: start
initial_parameters:
  number_of_VMs: {values: [1, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20]}
  total_load: {limits: [0, 20, 40, 60, 80, 100]}
