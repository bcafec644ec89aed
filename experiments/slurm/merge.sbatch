#!/bin/bash
# Joins the shards that array.sbatch has left in FOLDER, and fails if runs are missing:
#
#     sbatch --dependency=afterany:JOB merge.sbatch FOLDER DATABASE
#SBATCH --job-name=tirasim-merge
#SBATCH --time=00:30:00
set -euo pipefail

usage="usage: sbatch merge.sbatch FOLDER DATABASE"
folder=${1:?$usage}
database=${2:?$usage}

exec "${TIRASIM:-tirasim}" merge --complete -o "$database" "$folder"/shard-*.db
