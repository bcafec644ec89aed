# Scale out or scale up? One policy adds small VMs. The other keeps four workers, and learns when to
# move them along three flavours, of which the larger cost more for each CPU.
replications: 10
load:
  sine: {mean: 26000, amplitude: 14000, period: 1d}
cluster:
  profile: hbase
  vms: {initial: 5, min: 4, max: 20}
  flavors:
    - {cpus: 1, ram_mb: 1024, price_per_hour: 0.05}
    - {cpus: 2, ram_mb: 2048, price_per_hour: 0.11}
    - {cpus: 4, ram_mb: 4096, price_per_hour: 0.24}
control:
  interval: 10m
  reward: total_throughput - 600 * number_of_VMs * number_of_CPUs
train: {duration: 14d, epsilon: 0.5}
evaluate: {duration: 2d}
policies:
  out: {model: hpa}
  up:
    model: MDP-DT
    parameters: [number_of_CPUs, next_load]
    initial_parameters:
      number_of_CPUs: {values: [1, 2, 4]}
    actions: {no_op: [0], resize_VMs: [-1, 1]}
    initial_qvalues: 0
    discount: 0.5
    split_error: 0.002
    min_measurements: 5
