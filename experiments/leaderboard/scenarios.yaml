# The planner under the 5,000-step protocol of Lolos et al., beside the optimum.
name: leaderboard-scenarios
replications: 30
record: none
scenario: {name: ReadLoad, clock_offset: 1}
train: {steps: 5000, epsilon: 0.5}
evaluate: {steps: 2000}
policies:
  planner: {model: planner}
  planner_single_steps: {model: planner, max_step: 1}
  clairvoyant: {model: clairvoyant}
sweep:
  scenario.name: [ReadLoad, Complex]
