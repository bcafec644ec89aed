name: seed
replications: 2
load: {sine: {mean: 900, amplitude: 400, period: 1h}, from: 10m, to: 3h, peak: 2000, repeat: true, workload: mix}
cluster:
  profile: ideal
  vms: &sizes {initial: 2, min: 1, max: 8}
  service: {distribution: exponential, mean: 1ms}
  boot: {distribution: lognormal, mean: 97s, sd: 20s}
control: {interval: 1m, reward: "min(total_throughput, 900) - 2^number_of_VMs * (%_CPU_usage > 50 ? 1 : 0.5)"}
train: {duration: 1h, load: {steps: {0s: 100, 10m: 300}}}
evaluate: {duration: 2h}
policies:
  fixed: {model: static, vms: 3}
  planned: {model: schedule, vms: {10m: 4}}
  cpu: {model: hpa}
sweep:
  load.peak: {from: 100, to: 1000, count: 3, scale: log}
  policies.*.interval: [1m, 90s]
cases:
  slow: {cluster.boot: 10m}
==> mix <==
readproportion=0.5
requestdistribution=zipfian
