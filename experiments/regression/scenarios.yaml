# The learning engines on the two scenarios, whose optimum is known exactly.
name: scenarios
replications: 10
record: none
scenario: {name: ReadLoad, clock_offset: 1}
train: {steps: 5000, epsilon: 0.5}
evaluate: {steps: 2000}
policies:
  fixed: {model: static}
  mdp: {file: ../paper/models/mdp-small.yaml, epsilon: 0.7}
  mdp-dt: {file: ../paper/models/mdp-dt-55.yaml}
  q-dt: {file: ../paper/models/q-dt.yaml}
  planner: {model: planner}
  clairvoyant: {model: clairvoyant}
cases:
  ReadLoad: {policies.fixed.vms: 8}
  Complex: {scenario.name: Complex, policies.fixed.vms: 11}
expect:
  - {file: scenarios-floors.csv, metric: score}
  # The two ends of the score.
  - {policy: clairvoyant, where: {case: ReadLoad}, mean: 55572.58, slack: 1e-6}
  - {policy: clairvoyant, where: {case: Complex}, mean: 65869.37, slack: 1e-6}
  - {policy: fixed, where: {case: ReadLoad}, mean: 28310.96, slack: 1e-6}
  - {policy: fixed, where: {case: Complex}, mean: 40905.14, slack: 1e-6}
  - {policy: mdp-dt, not_worse_than: mdp}
  - {policy: planner, not_worse_than: mdp-dt}
