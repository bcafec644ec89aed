model: MDP-DT
actions: {no_op: [0], add_VMs: [1, 2], remove_VMs: [1, 2]}
discount: 0.5
initial_qvalues: 0
initial_parameters:
  number_of_VMs: {values: [4, 6, 8, 10, 12, 14]}
parameters: [number_of_VMs, next_load, incoming_load, "%_CPU_usage", total_latency]
split_error: 0.005
min_measurements: 5
criterion: any_point
consider_transitions: false
update_algorithm: value_iteration
