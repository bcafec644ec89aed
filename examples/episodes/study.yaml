# The world of train.py: one episode is one day.
load:
  sine: {mean: 20000, amplitude: 12000, period: 1d}
cluster:
  vms: {initial: 8, min: 4, max: 15}
control: {interval: 10m}
evaluate: {duration: 1d}
policies: # replaced by the agent in train.py; `tirasim run` gives a score to set beside its own
  fixed: {model: static}
