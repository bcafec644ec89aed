# How significant should a split be? The author's `midpointt` was run with transitions by a slip,
# so `mid` answers for both it and `midpoint`.
name: error_test_5000
replications: 30
record: none
scenario: {name: ReadLoad, clock_offset: 0}
train: {steps: 5000, epsilon: 0.5}
evaluate: {steps: 2000}
policies:
  mid: {file: models/mdp-dt.yaml, criterion: mid_point}
  any: {file: models/mdp-dt.yaml, criterion: any_point}
  anyt: {file: models/mdp-dt.yaml, criterion: any_point, consider_transitions: false}
  max: {file: models/mdp-dt.yaml, criterion: max_point}
  maxt: {file: models/mdp-dt.yaml, criterion: max_point, consider_transitions: false}
  qdt: {file: models/q-dt.yaml}
  mdp_tiny: {file: models/mdp-tiny.yaml}
  mdp_small: {file: models/mdp-small.yaml}
  mdp_medium: {file: models/mdp-medium.yaml}
  mdp_big: {file: models/mdp-big.yaml}
sweep:
  policies.*.split_error: [1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7]
expect: published/error_test_5000.csv
