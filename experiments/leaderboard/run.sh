#!/bin/bash
# Tunes every policy on every trace, prints the tables of docs/leaderboard.md, and draws its figure
# as leaderboard.png.
#
# Usage: experiments/leaderboard/run.sh [RUNS [OPTIONS of tirasim tune]]
#
# RUNS is the number of tuning runs for each policy on each trace (200). TIRASIM names the program
# (build/tirasim), and DATABASE the results (leaderboard.db).
set -euo pipefail

here=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
tirasim=${TIRASIM:-$here/../../build/tirasim}
database=${DATABASE:-leaderboard.db}
runs=${1:-200}
options=(-o "$database" "${@:2}")

# Usage: tune STUDY TRACE FROM LOAD [OPTIONS]
tune() {
    "$tirasim" tune "$here/$1.yaml" --set "name=$1/$2" --set "tune.runs=$runs" \
        --set "evaluate.from=$3" --set "load={$4, stretch: 1d}" "${@:5}" "${options[@]}" >/dev/null
}

# Usage: on_web|on_hbase TRACE FROM SCALE KEYS
# Stretches begin at FROM. SCALE puts the file's 99th percentile at about 40,000 ops/s, which is all
# that 15 HBase VMs can serve. KEYS are those of the load.
on_web() {
    tune web "$1" "$2" "$4, peak: 3000"
}

on_hbase() {
    tune hbase "$1" "$2" "$4, scale: $3"
    tune tiramola "$1" "$2" "$4, scale: $3" \
        --set "train.load={$4, to: $2, scale: $3, repeat: true}"
}

for on in on_web on_hbase; do
    folder="trace: '${here//\'/\'\'}"
    if [[ ! -d $here/loads ]]; then
        echo "$here/loads is missing, so a synthetic trace stands in; see $here/README.md" >&2
        $on synthetic 7d 1.25 "$folder/../../traces/synthetic-weekly.csv'"
        continue
    fi
    folder+=/loads
    $on worldcup 11d 15.43 "$folder/worldcup98_per_minute.csv'"
    $on nasa 18d 21220 "$folder/nasa_per_minute.csv'" # its outages end on the 18th day
    $on wikipedia 31d 50.68 "$folder/wikipedia_limbo.txt', step: 1h, unit: per_step"
    $on elb 7d 47550 "$folder/nab_elb_request_count.csv', unit: per_step"
    $on taxi 108d 2663 "$folder/nab_nyc_taxi.csv', unit: per_step"
    $on azure 15d 0.005632 "$folder/azure2019_vm_cpu_300s.csv', column: cpu_usage, unit: per_second"
    $on alibaba 4d 607.1 "$folder/alibaba2018_usage_300s.csv', column: cpu_util_percent, step: 5m,
        unit: per_second"
done

python3 "$here/summarise.py" "$database" leaderboard.png
"$tirasim" run "$here/scenarios.yaml" -o "$database" --format markdown
