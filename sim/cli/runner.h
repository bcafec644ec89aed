/* What `run` and `tune` share: their options, the database, progress, and the comparison. */
#pragma once

#include "sim/analysis/score_table.h"
#include "sim/cli/command.h"
#include "sim/cli/progress.h"

/* clang-format off */
#define ALLOW_CODE_OPTION \
    {"allow-code", 0, NULL, "let the study start its commands and load its plug-ins"}

#define RUNNER_OPTIONS \
    {"output", 'o', "DB", "the database; by default STUDY.db in this folder"}, \
    {"jobs", 'j', "N", "threads; by default one for each processor, or under MPI one a rank"}, \
    {"set", 0, "KEY=VALUE", "change a setting, by its dotted path; may be repeated"}, \
    ALLOW_CODE_OPTION, \
    FORMAT_OPTION
/* clang-format on */

/* One use of such a command. It must not move. */
typedef struct {
    Call *call;
    const CheckedBatch *checked; /* the whole study */
    const char *database;
    BatchOptions options;
    Writer *writer;
    RunProgress progress;
    size_t expected;     /* runs, if more are to come than `progress` knows of */
    size_t failed_items; /* of those that failed, the runs with settings of their own */

    /* Private. */
    ProgressBar bar;
    Names causes; /* of the failures printed */
    int revision;
} Runner;

/* Reads the options, and checks the study. With `remote`, which may be NULL, there is one thread
 * unless -j asks for more. */
bool runner_read(Runner *runner, Call *call, RemoteTasks *remote);

/* Opens the database for batch_evaluate(). If that succeeds, call runner_end(). */
bool runner_begin(Runner *runner);

/* Closes it, and says what was done. After Ctrl-C it ends the process. */
void runner_end(Runner *runner);

/* The revision that the runner entered last. The store is closed with the call. */
bool runner_open_results(Runner *runner, OpenRevision *results);

/* Tells a user at a terminal how to see the results as a page, and as this kind of figure. */
void runner_suggest_next(const Runner *runner, const char *figure);

/* The commands, for tirasim-mpi to give them its ranks. */
extern const Command run_command, tune_command;
Status run_with_remote_tasks(Call *call, RemoteTasks *remote);
Status tune_with_remote_tasks(Call *call, RemoteTasks *remote);
