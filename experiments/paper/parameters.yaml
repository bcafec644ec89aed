# How finely should the tree be cut before it learns?
name: parameters
replications: 30
record: none
scenario: {name: ReadLoad, clock_offset: 0}
train: {steps: 5000, epsilon: 0.5}
evaluate: {steps: 2000}
policies:
  mid: {file: models/mdp-dt.yaml, criterion: mid_point}
  any: {file: models/mdp-dt.yaml, criterion: any_point}
  qdt: {file: models/q-dt.yaml}
cases:
  1 leaf:
    policies.*.initial_parameters: {}
  11 leaves:
    policies.*.initial_parameters:
      number_of_VMs: &vms {values: [1, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20]}
  55 leaves:
    policies.*.initial_parameters:
      number_of_VMs: *vms
      total_load: &load {limits: [0, 20, 40, 60, 80, 100]}
  165 leaves:
    policies.*.initial_parameters:
      number_of_VMs: *vms
      "%_read_load": {limits: [0.5, 0.65, 0.8, 1]}
      total_load: *load
expect: published/parameters.csv
