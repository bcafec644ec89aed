# When should splitting begin?
name: time_of_splitting
replications: 30
record: none
scenario: {name: ReadLoad, clock_offset: 0}
train: {steps: 5000, epsilon: 0.5}
evaluate: {steps: 5000}
policies:
  mid: {file: models/mdp-dt.yaml, criterion: mid_point}
  midt: {file: models/mdp-dt.yaml, criterion: mid_point, consider_transitions: false}
  any: {file: models/mdp-dt.yaml, criterion: any_point}
  anyt: {file: models/mdp-dt.yaml, criterion: any_point, consider_transitions: false}
  max: {file: models/mdp-dt.yaml, criterion: max_point}
  maxt: {file: models/mdp-dt.yaml, criterion: max_point, consider_transitions: false}
sweep:
  policies.*.strategy: [start, start_chain, half, half_chain, end, always]
expect: published/time_of_splitting.csv
