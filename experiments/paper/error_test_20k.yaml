# How significant should a split be, with four times the training?
name: error_test_20k
replications: 30
record: none
scenario: {name: ReadLoad, clock_offset: 0}
train: {steps: 20000, epsilon: 0.5}
evaluate: {steps: 2000}
policies:
  mid: {file: models/mdp-dt.yaml, criterion: mid_point}
  midt: {file: models/mdp-dt.yaml, criterion: mid_point, consider_transitions: false}
  any: {file: models/mdp-dt.yaml, criterion: any_point}
  anyt: {file: models/mdp-dt.yaml, criterion: any_point, consider_transitions: false}
  max: {file: models/mdp-dt.yaml, criterion: max_point}
  maxt: {file: models/mdp-dt.yaml, criterion: max_point, consider_transitions: false}
  qdt: {file: models/q-dt.yaml}
sweep:
  policies.*.split_error: [1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7]
expect: published/error_test_20k.csv
