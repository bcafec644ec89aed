# A policy in Python beside a built-in one:  tirasim run study.yaml --allow-code
name: external
replications: 3
load:
  sine: {mean: 20000, amplitude: 12000, period: 1d}
cluster:
  vms: {initial: 8, min: 4, max: 15}
evaluate: {duration: 2d}
policies:
  threshold: {model: threshold}
  mine:
    model: external
    command: [python3, agent.py] # runs in this file's folder
    inputs: [agent.py]           # so that runs are reused until it changes
    params: {load_per_vm: 2500}
sweep:
  policies.mine.params.load_per_vm: [2000, 2500, 3000]
