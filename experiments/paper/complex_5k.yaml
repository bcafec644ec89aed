# The same contest in the harder scenario. The author's figures for it cannot be reproduced, so it
# is held to those of an independent implementation (see docs/paper.md).
name: complex_5k
replications: 30
record: none
scenario: {name: Complex, clock_offset: 1}
train: {steps: 5000, epsilon: 0.5}
evaluate: {steps: 2000}
policies:
  mid: {file: models/mdp-dt-55.yaml, criterion: mid_point}
  midt: {file: models/mdp-dt-55.yaml, criterion: mid_point, consider_transitions: false}
  any: {file: models/mdp-dt-55.yaml, criterion: any_point}
  anyt: {file: models/mdp-dt-55.yaml, criterion: any_point, consider_transitions: false}
  max: {file: models/mdp-dt-55.yaml, criterion: max_point}
  maxt: {file: models/mdp-dt-55.yaml, criterion: max_point, consider_transitions: false}
  mdp_tiny: {file: models/mdp-tiny.yaml, epsilon: 0.7}
  mdp_small: {file: models/mdp-small.yaml, epsilon: 0.7}
  mdp_medium: {file: models/mdp-medium.yaml, epsilon: 0.7}
  mdp_big: {file: models/mdp-big.yaml, epsilon: 0.7}
expect: published/complex_5k.csv
