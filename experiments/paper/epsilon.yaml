# How much should it explore? With none, MDP-DT is not held to the author's figures (see
# docs/paper.md).
name: epsilon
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
  mdp: {file: models/mdp-medium.yaml}
sweep:
  train.epsilon: {from: 0, to: 1, step: 0.1}
expect: published/epsilon.csv
