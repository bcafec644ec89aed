model: Q-learning
actions: {no_op: [0], add_VMs: [1, 2], remove_VMs: [1, 2]}
discount: 0.5
initial_qvalues: 0
parameters:
  number_of_VMs: {values: [4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]}
  incoming_load: {limits: [0, 14000, 18000, 22000, 26000, 30000, 34000, 38000, 60000]}
learning_rate: 0.5
