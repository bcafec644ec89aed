#include "sim/cli/runner.h"
#include "sim/report/summary.h"

static Status print_counts(const Runner *runner)
{
    static const Column columns[] = {{"study", CELL_TEXT},     {"policies", CELL_INTEGER},
                                     {"points", CELL_INTEGER}, {"replications", CELL_INTEGER},
                                     {"rows", CELL_INTEGER},   {"runs", CELL_INTEGER},
                                     {"fidelity", CELL_TEXT},  {0}};
    const Study *study = runner->checked->batch.study;
    PendingRuns pending = pending_runs_create(runner->checked, runner->options.shard);
    Table table = {columns};
    table_add_text(&table, study->name);
    table_add_integer(&table, (int64_t)study->policy_count);
    table_add_integer(&table, (int64_t)study->sweep.point_count);
    table_add_integer(&table, study->replications);
    table_add_integer(&table, (int64_t)study_slot_count(study) * study->replications);
    table_add_integer(&table, (int64_t)pending.total);
    table_add_text(&table, runner->checked->fidelity);
    format_table(&table, runner->call->format, stdout);
    table_free(&table);
    pending_runs_free(&pending);
    return STATUS_OK;
}

static Status run_and_compare(Runner *runner)
{
    Call *call = runner->call;
    if (!runner_begin(runner))
        return STATUS_BAD_INPUT;
    bool ok = batch_evaluate(runner->checked, runner->writer, &runner->options, &runner->progress,
                             NULL, &call->reader);
    runner_end(runner);
    OpenRevision results;
    ok = ok && runner_open_results(runner, &results) &&
         summary_print(results, NULL, call->format, stdout, call->reader.error);
    if (!ok || runner->progress.failed)
        return STATUS_FAILED;
    runner_suggest_next(runner, results.revision->point_count > 1 ? "sweep" : "compare");
    return STATUS_OK;
}

Status run_with_remote_tasks(Call *call, RemoteTasks *remote)
{
    Runner runner;
    if (!runner_read(&runner, call, remote))
        return STATUS_BAD_INPUT;
    return call_option(call, "dry-run") ? print_counts(&runner) : run_and_compare(&runner);
}

static Status perform(Call *call)
{
    return run_with_remote_tasks(call, NULL);
}

const Command run_command = {
    "run",
    "STUDY",
    1,
    1,
    "Run what the database lacks of a study, then print the comparison.",
    "Every point is checked before any run starts. Runs are kept as they finish, so the same\n"
    "command carries on after an interruption, and a changed study costs only the runs that\n"
    "have changed.",
    (const Option[]){
        RUNNER_OPTIONS,
        {"shard", 0, "I/N",
         "run only part I of N, counting from 0; by default into STUDY-I-of-N.db"},
        {"dry-run", 0, NULL, "check every point, count the runs and show the fidelity"},
        {0},
    },
    perform,
};
