/* tirasim-mpi: the same commands, with `run` and `tune` spread over the ranks of mpirun or srun. */
#include "base/parallel.h"
#include "sim/batch/mpi_ranks.h"
#include "sim/cli/runner.h"

#include <gsl/gsl_errno.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static Status run_on_all_ranks(Call *call)
{
    return run_with_remote_tasks(call, mpi_ranks_hand_out);
}

static Status tune_on_all_ranks(Call *call)
{
    return tune_with_remote_tasks(call, mpi_ranks_hand_out);
}

static Status lead(int argc, char **argv)
{
    Command run = run_command, tune = tune_command;
    run.perform = run_on_all_ranks;
    tune.perform = tune_on_all_ranks;
    ARRAY(const Command *) available = {0};
    for (const Command *const *command = commands; *command; command++)
        array_push(&available, *command == &run_command    ? &run
                               : *command == &tune_command ? &tune
                                                           : *command);
    array_push(&available, NULL);
    Status status = command_main(available.items, argc, argv);
    array_free(&available);
    mpi_ranks_stop();
    return status;
}

static Status follow(int rank)
{
    gsl_set_error_handler_off();
    keep_heap_between_runs();
    Error error;
    if (mpi_ranks_serve(&error))
        return STATUS_OK;
    fprintf(stderr, "tirasim: rank %d took no part: %s\n", rank, error.message);
    return STATUS_FAILED;
}

/* When srun and the MPI library share no protocol, each task takes itself for the only rank. Each
 * would then perform the whole study, and all would write to one database. */
static bool is_cut_off(void)
{
    int ranks = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const char *task = getenv("SLURM_PROCID");
    return ranks == 1 && task && strcmp(task, "0") != 0;
}

int main(int argc, char **argv)
{
    int threading = 0, rank = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    Status status = STATUS_FAILED;
    if (threading < MPI_THREAD_SERIALIZED)
        fputs("tirasim: this MPI library cannot be used from threads\n", stderr);
    else if (is_cut_off())
        fputs("tirasim: srun started this task, but MPI did not join it to the others; try "
              "another type from 'srun --mpi=list', or mpirun\n",
              stderr);
    else
        status = rank == 0 ? lead(argc, argv) : follow(rank);
    MPI_Finalize();
    return (int)status;
}
