#include "sim/cli/compare_options.h"
#include "sim/report/summary.h"

static Status compare(Call *call)
{
    OpenRevision results;
    CompareOptions options;
    if (!call_compare_options(call, 1, &options) || !call_open_results(call, &results))
        return STATUS_BAD_INPUT;
    Comparison comparison;
    bool ok = comparison_make(results, &options, &comparison, call->reader.error);
    if (ok)
        summary_print_comparison(&comparison, call->format, stdout);
    score_table_free(&comparison.scores);
    return ok ? STATUS_OK : STATUS_BAD_INPUT;
}

static const Option options[] = {COMPARE_OPTIONS, REVISION_OPTIONS, FORMAT_OPTION, {0}};

const Command compare_command = {
    "compare",
    "DB [--best [KEY...]]",
    1,
    SCORE_TABLE_MOST_KEYS,
    "Rank the policies: means with 95% intervals, and paired differences from a baseline.",
    "p is adjusted by Holm's method over the whole table. The effect is the mean difference in\n"
    "standard deviations of the differences. --where, --over and --pick-on may be repeated.\n"
    "--best picks the values of each KEY: by default the swept keys of policies, or else all.\n"
    "--where policy=NAME keeps the --baseline too. In a study of YARN jobs alone, the default\n"
    "metric is job_wait_s, and the default for --between is the first swept key.",
    options,
    compare,
};
