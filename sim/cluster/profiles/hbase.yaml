# HBase 1.1.2 on VMs of 1 CPU and 1 GB, under 15 YCSB clients of 20 threads, as measured for
# Tiramola. The measurements cover 4 to 15 VMs, of which one is the master.
vms: {initial: 8, min: 4, max: 15}
masters: 1
service: {distribution: lognormal, mean: 0.1213ms, sigma: 1.25}
contention: 0.358
base_latency: 1.32ms
speed_spread: 0.05
clients: {threads: 300}
writes: {speed_at_10_percent: 0.51, speed_at_30_percent: 0.48, latency_ratio: 2.1}
cpu_use: {idle: 15, busy: 92}
boot: {distribution: lognormal, mean: 97s, sigma: 0.2}
join: {distribution: lognormal, mean: 110s, sigma: 0.3}
leave: {distribution: lognormal, mean: 116s, sigma: 0.25}
resize: 240s
warm_up: {slowdown: 0.6, time: 120s}
