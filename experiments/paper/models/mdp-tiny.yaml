# MDP as the author ran it, on 100 states.
model: MDP
actions: {no_op: [0], add_VMs: [1], remove_VMs: [1]}
discount: 0.5
initial_qvalues: 0
value_iteration_every: 500
parameters:
  number_of_VMs: {values: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20]}
  total_load: {limits: [0, 20, 40, 60, 80, 100]}
