#include "sim/cli/runner.h"
#include "sim/report/save.h"
#include "sim/report/searches.h"
#include "sim/report/summary.h"
#include "sim/tune/record.h"
#include "sim/tune/tuned_study.h"

static Status print_spaces(const Call *call, const Tuning *tuning)
{
    static const Column columns[] = {{"policy", CELL_TEXT},  {"key", CELL_TEXT},
                                     {"values", CELL_TEXT},  {"metric", CELL_TEXT},
                                     {"runs", CELL_INTEGER}, {0}};
    Table table = {columns};
    for (const PolicySearch *search = tuning->searches;
         search < tuning->searches + tuning->study->policy_count; search++)
        for (const SearchedKey *key = search->space.keys;
             key < search->space.keys + search->space.count; key++) {
            Text *values = text_in_arena(&table.arena);
            node_write_json(key->values, values);
            table_add_text(&table, search->space.policy);
            table_add_text(&table, key->path);
            table_add_text(&table, text_string(values));
            table_add_text(&table, search->metric->name);
            table_add_integer(&table, tuning->study->tune.runs);
        }
    format_table(&table, call->format, stdout);
    fflush(stdout);
    for (size_t i = 0; i < tuning->study->policy_count; i++)
        if (!tuning->searches[i].space.count)
            warn_at(call->reader.warnings, (Origin){0},
                    "%s has nothing to search, so it runs as written; tune.search can name its "
                    "settings",
                    tuning->searches[i].space.policy);
    table_free(&table);
    return STATUS_OK;
}

/* Runs the tuned study. Returns false only if that cannot be done or stored. */
static bool run_tuned(Runner *runner, const Tuning *tuning)
{
    Reader quiet = runner->call->reader;
    quiet.warnings = NULL;
    const Study *study = tuned_study_read(tuning);
    const CheckedBatch *checked =
        study ? batch_check(&quiet, (Batch){study}, true, runner->options.threads) : NULL;
    if (!checked) {
        error_prefix(quiet.error, "the chosen settings cannot be run");
        return false;
    }
    runner->checked = checked;
    runner->expected = 0;
    return batch_evaluate(checked, runner->writer, &runner->options, &runner->progress, NULL,
                          &quiet) &&
           tuning_store(tuning, runner->writer, quiet.error);
}

static bool print_verdict(Runner *runner, const Tuning *tuning)
{
    Call *call = runner->call;
    OpenRevision results;
    if (!runner_open_results(runner, &results))
        return false;
    const char *metric = tuning->study->tune.metric;
    if (!summary_print(results, metric, call->format, stdout, call->reader.error))
        return false;
    search_report_print(results, call->format, stdout);
    runner_suggest_next(runner, "compare");
    return true;
}

/* Candidates may fail, as long as each search finds one that does not. */
static bool all_have_choices(const Tuning *tuning)
{
    for (size_t i = 0; i < tuning->count; i++)
        if (tuning->searches[i].space.count && !tuning->searches[i].search.choice)
            return false;
    return true;
}

static Status tune(Runner *runner, Tuning *tuning)
{
    Error *error = runner->call->reader.error;
    const char *path = call_option(runner->call, "write");
    const Study *study = tuning->study;
    if (path && same_file(path, study->source.file))
        return call_refuse(runner->call, "--write: %s is the study itself; choose another name",
                           path);
    if ((path && !save_check(path, SAVE_TUNED, NULL, error)) || !runner_begin(runner))
        return STATUS_BAD_INPUT;
    runner->expected = tuning->allowance + study_slot_count(study) * (size_t)study->replications;
    bool ok = tuning_perform(tuning, runner->writer, &runner->options, &runner->progress);
    ok = ok && (*runner->options.cancel || run_tuned(runner, tuning));
    runner_end(runner);
    ok = ok && print_verdict(runner, tuning) &&
         (!path || save_file(path, SAVE_TUNED, tuned_study_write(tuning, path), error));
    return ok && runner->progress.failed == runner->failed_items && all_have_choices(tuning)
               ? STATUS_OK
               : STATUS_FAILED;
}

Status tune_with_remote_tasks(Call *call, RemoteTasks *remote)
{
    Runner runner;
    Tuning *tuning = runner_read(&runner, call, remote)
                         ? tuning_create(&call->reader, &runner.checked->revision)
                         : NULL;
    if (!tuning)
        return STATUS_BAD_INPUT;
    call->reader.error->message[0] = '\0'; /* a warning may have passed through it */
    return call_option(call, "dry-run") ? print_spaces(call, tuning) : tune(&runner, tuning);
}

static Status perform(Call *call)
{
    return tune_with_remote_tasks(call, NULL);
}

const Command tune_command = {
    "tune",
    "STUDY",
    1,
    1,
    "Search for each policy's best settings, then compare the policies on further runs.",
    "Each policy gets tune.runs runs. With control.slo.budget the best setting is the cheapest\n"
    "that keeps it, and otherwise the one with the most reward. Runs are kept as they finish, so\n"
    "the same command carries on after an interruption. For a program or a plug-in, that needs\n"
    "its list of `inputs`, even an empty one.",
    (const Option[]){
        RUNNER_OPTIONS,
        {"write", 0, "FILE", "save the study with the chosen settings"},
        {"dry-run", 0, NULL, "check the study, and show what would be searched"},
        {0},
    },
    perform,
};
