#!/bin/bash
# One shard of a study for each task of a job array, and then a job that merges them:
#
#     job=$(sbatch --parsable --array=0-15 array.sbatch STUDY FOLDER 16 [OPTIONS OF tirasim run])
#     sbatch --dependency=afterany:$job merge.sbatch FOLDER DATABASE
#
# The number of shards is an argument, so that --array=3,7 can later finish just those two.
#SBATCH --job-name=tirasim-shard
#SBATCH --cpus-per-task=8
#SBATCH --time=02:00:00
set -euo pipefail

usage="usage: sbatch --array=0-15 array.sbatch STUDY FOLDER 16 [OPTIONS]"
study=${1:?$usage}
folder=${2:?$usage}
count=${3:?$usage}
index=${SLURM_ARRAY_TASK_ID:?$usage}
shift 3

mkdir -p "$folder"
exec "${TIRASIM:-tirasim}" run "$study" --shard "$index/$count" \
    -o "$folder/shard-$index-of-$count.db" -j "${SLURM_CPUS_PER_TASK:-1}" "$@"
