# Cassandra without replication under reads, as measured for Tiramola on ~okeanos in May 2014.
# The measurements cover 8 to 18 nodes.
vms: {initial: 10, min: 8, max: 20}
service: {distribution: exponential, mean: 0.7706ms}
contention: 0.172
base_latency: 8.26ms
speed_spread: 0.05
clients: {threads: 169}
cpu_use: {idle: 15, busy: 94}
boot: {distribution: lognormal, mean: 97s, sigma: 0.2}
join: {distribution: lognormal, mean: 145s, sigma: 0.55}
leave: {distribution: lognormal, mean: 149s, sigma: 0.35}
resize: 240s
speed_while_joining: 0.97
