# Fitted by tirasim calibrate to 8949 measurements of 8 to 20 VMs.
vms: {initial: 10, min: 8, max: 20}
speed_spread: 0.05
service: {distribution: exponential, mean: 0.7681ms}
cpu_use: {idle: 15, busy: 94}
boot: {distribution: lognormal, mean: 97s, sigma: 0.2}
join: {distribution: lognormal, mean: 145s, sigma: 0.55}
leave: {distribution: lognormal, mean: 149s, sigma: 0.35}
resize: 240s
speed_while_joining: 0.97
base_latency: 8.588ms
contention: 0.1741
clients: {threads: 177}
