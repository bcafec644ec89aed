#!/bin/bash
# Fits the built-in profiles hbase and cassandra to the measurements of Tiramola's clusters, and
# writes them and their figures to the working folder. README.md says where the measurements are.
#
# Usage: experiments/profiles/fit.sh MEASURED
#
# TIRASIM names the program (build/tirasim).
set -euo pipefail

measured=${1:?Give the folder with the measurements.}
tirasim=${TIRASIM:-$(dirname "$0")/../../build/tirasim}

"$tirasim" calibrate "$measured/cassandra/training-2014-05.txt" \
    -o cassandra.yaml --plot cassandra.svg \
    --set vms.initial=10 --set speed_spread=0.05 \
    --set service.distribution=exponential \
    --set 'cpu_use={idle: 15, busy: 94}' \
    --set 'boot={distribution: lognormal, mean: 97s, sigma: 0.2}' \
    --set 'join={distribution: lognormal, mean: 145s, sigma: 0.55}' \
    --set 'leave={distribution: lognormal, mean: 149s, sigma: 0.35}' \
    --set resize=240s --set speed_while_joining=0.97

"$tirasim" calibrate "$measured/hbase/measurements.csv" \
    --where run=5,6,7,8,9 --where test_after_action=2 \
    -o hbase.yaml --plot hbase.svg \
    --set vms.initial=8 --set speed_spread=0.05 \
    --set 'boot={distribution: lognormal, mean: 97s, sigma: 0.2}' \
    --set 'join={distribution: lognormal, mean: 110s, sigma: 0.3}' \
    --set 'leave={distribution: lognormal, mean: 116s, sigma: 0.25}' \
    --set resize=240s --set 'warm_up={slowdown: 0.8, time: 120s}'
