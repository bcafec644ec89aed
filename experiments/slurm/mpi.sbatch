#!/bin/bash
# One study on many ranks, into one database:
#
#     sbatch --ntasks=128 mpi.sbatch STUDY DATABASE [OPTIONS OF tirasim run]
#
# If the time limit ends the job, submit it again and it carries on.
#SBATCH --job-name=tirasim
#SBATCH --ntasks=32
#SBATCH --time=02:00:00
set -euo pipefail

usage="usage: sbatch mpi.sbatch STUDY DATABASE [OPTIONS]"
study=${1:?$usage}
database=${2:?$usage}
shift 2
threads=${SLURM_CPUS_PER_TASK:-1}

# Open MPI needs pmix, and MPICH usually pmi2; 'srun --mpi=list' shows what this cluster has.
# If one task fails, the others would wait for it until the time limit.
exec srun --mpi="${SLURM_MPI_TYPE:-pmix}" --kill-on-bad-exit --cpus-per-task="$threads" \
    "${TIRASIM_MPI:-tirasim-mpi}" run "$study" -o "$database" -j "$threads" "$@"
