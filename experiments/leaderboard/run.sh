#!/bin/bash
# Runs the leaderboard and prints the tables of docs/leaderboard.md.
#
# Usage: experiments/leaderboard/run.sh [OPTIONS of tirasim run, for the studies on a cluster]
#
# TIRASIM names the program (build/tirasim), and DATABASE the results (leaderboard.db). The study on
# published traces runs too if loads/, beside this script, exists.
set -euo pipefail

here=$(dirname "${BASH_SOURCE[0]}")
tirasim=${TIRASIM:-$here/../../build/tirasim}
database=${DATABASE:-leaderboard.db}

# Turns `compare --format csv` for each case, then for all pooled, into one table of regrets.
tabulate() {
    awk -F, '
        { sub(/\r$/, ""); gsub(/"[^"]*"/, "") }
        $1 == "case" || $1 == "rank" { split("", at); for (i = 1; i <= NF; i++) at[$i] = i; next }
        "case" in at {
            if (!($1 in known)) { known[$1]; cases[++count] = $1 }
            regret[$at["policy"], $1] = $at["mean"]
            next
        }
        !headed++ {
            heading = "| Policy |"; rule = "|---|"
            for (i = 1; i <= count + 3; i++) rule = rule "--:|"
            for (i = 1; i <= count; i++) heading = heading " " cases[i] " |"
            print heading " All | Unserved | SLO missed |\n" rule
        }
        {
            printf "| `%s` |", $at["policy"]
            for (i = 1; i <= count; i++) printf " %.0f |", regret[$at["policy"], cases[i]]
            printf " **%.0f** | %.1f%% | %.0f%% |\n", $at["mean"], 100 * $at["unserved"],
                100 * $at["slo_violation"]
        }'
}

rank() {
    local study=$1
    "$tirasim" run "$here/../$study.yaml" -o "$database" "${@:2}" >/dev/null
    local compare=("$tirasim" compare "$database" --study "$study" --metric regret --format csv
        --over cluster.boot.mean)
    printf '\n%s\n\n' "$study"
    { "${compare[@]}" && "${compare[@]}" --over case; } | tabulate
}

"$tirasim" run "$here/scenarios.yaml" -o "$database" --format markdown
rank leaderboard "$@"
if [[ -d $here/loads ]]; then
    rank leaderboard-traces "$@"
fi
