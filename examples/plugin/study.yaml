# A policy in C beside a built-in one. In a copy of this folder:
#
#   cc -O2 -shared -fPIC per_vm.c -o per_vm.so -lm
#   tirasim run study.yaml --allow-code
#
# If Tirasim is not installed, give cc the option -I with the checkout's models/include.
name: plugin
replications: 3
load:
  sine: {mean: 20000, amplitude: 12000, period: 1d}
cluster:
  vms: {initial: 8, min: 4, max: 15}
evaluate: {duration: 2d}
policies:
  threshold: {model: threshold}
  mine:
    model: plugin
    library: per_vm.so
    metrics: [number_of_VMs, next_load]
    params: {load_per_vm: 2500}
