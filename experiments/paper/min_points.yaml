# How many experiences should a split need? The author took MDP-DT from 2 to 10, and Q-DT from 4
# to 100.
name: min_points
replications: 30
record: none
scenario: {name: ReadLoad, clock_offset: 0}
train: {steps: 5000, epsilon: 0.5}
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
  policies.*.min_measurements: [2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 16, 20, 24, 28, 32, 36, 40, 44, 48,
                                52, 56, 60, 70, 80, 90, 100]
expect: published/min_points.csv
