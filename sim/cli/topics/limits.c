#include "sim/cli/topics/limits.h"

#include "base/formula.h"
#include "base/parallel.h"
#include "base/yaml.h"
#include "sim/analysis/comparison.h"
#include "sim/calibrate/calibration.h"
#include "sim/calibrate/series/series_calibration.h"
#include "sim/cli/topics/topics.h"
#include "sim/cluster/settings.h"
#include "sim/cluster/solver/solver.h"
#include "sim/report/figures/figure.h"
#include "sim/report/figures/gnuplot.h"
#include "sim/report/markup.h"
#include "sim/report/page/page.h"
#include "sim/run/fidelity.h"
#include "sim/study/expectations.h"
#include "sim/study/study.h"
#include "sim/tune/tuning.h"

static const Limit study_limits[] = {
    {"Size of a YAML or JSON file of settings", YAML_MOST_BYTES, "bytes"},
    {"Levels of nesting in such a file", YAML_MOST_DEPTH},
    {"Keys and values in such a file, with its aliases expanded", YAML_MOST_VALUES},
    {"Size of any other file that is read whole, such as an SLS trace", INPUT_MOST_FILE_BYTES,
     "bytes"},
    {"Length of a formula", FORMULA_MOST_BYTES, "characters"},
    {"Metrics in a formula", FORMULA_MOST_METRICS},
    {"Swept keys", SWEEP_MOST_KEYS},
    {"Policies in a study", STUDY_MOST_POLICIES},
    {"Points times policies", SWEEP_MOST_POINTS, .remark = "Each takes about 50 bytes of memory."},
    {"Points times policies times replications", STUDY_MOST_RUNS},
    {"Expectations in a study", MOST_EXPECTATIONS},
    {"Threads for `--jobs`", PARALLEL_MOST_THREADS},
    {"Any duration, such as that of a phase or a trace", (double)TIME_LIMIT / (double)DAY / 365,
     "years"},
    {"Windows in a run", 2 * WORLD_MOST_STEPS,
     .remark = "A recorded run is held in memory until it is stored, at about 1.5 KB a window."},
    {"Decisions of a policy in a run", MOST_DECISIONS},
    {"Requests in a run, in request fidelity", MOST_REQUESTS},
    {"Requests or users held at once, where events follow each request", MOST_HELD},
    {"Standard deviation of `cluster.service`", MOST_SERVICE_SD_PER_MEAN, "times its mean"},
    {"Profiles that build on one another", MOST_PROFILE_DEPTH},
    {0},
};

static const Limit command_limits[] = {
    {"Keys that `tune` searches for one policy", MOST_DIMENSIONS},
    {"Policies times points in `tune`", TUNING_MOST_SEARCHES},
    {"Runs in all the searches of `tune`", TUNING_MOST_RUNS},
    {"Contenders in `compare` for which `tied_with` is worked out", COMPARISON_MOST_TIED,
     .remark = "With more, the column is left empty."},
    {"Fewest measurements for `calibrate`", LEAST_MEASUREMENTS},
    {"Most measurements for `calibrate`", MOST_MEASUREMENTS},
    {"VMs in a measurement", MOST_VMS},
    {"CPUs of a VM in a measurement", MOST_CPUS},
    {"Requests that users sent, in `calibrate --replay`", MOST_REPLAYED_REQUESTS},
    {"Least width of a figure", FIGURE_LEAST_WIDTH, "inches"},
    {"Least height of a figure", FIGURE_LEAST_HEIGHT, "inches"},
    {"Greatest width or height for `--size`", FIGURE_LONGEST_SIDE, "inches"},
    {"Rows of the figure `compare`", FIGURE_MOST_ROWS,
     .remark =
         "With more, the sweep is pooled. If there is only one policy, the figure is refused."},
    {"Rows of the figure `sensitivity`", FIGURE_MOST_ROWS,
     .remark = "Use `--where` or `--over` to have fewer."},
    {"Policies in any figure but `compare` and `queues`", FIGURE_MOST_POLICIES,
     .remark = "Use `--where policy=NAME` to have fewer."},
    {"Values along a line of the figure `sweep`", LINE_MOST_PLACES,
     .remark = "With more, neighbouring numbers are averaged, and names are refused."},
    {"Cells along a side of a heat map", MAP_MOST_PLACES,
     .remark = "With more, neighbours are averaged."},
    {"Marks in the figure `tradeoff`", TRADEOFF_MOST_MARKS,
     .remark = "With more, those off the fronts are thinned."},
    {"Points listed below the figure `tradeoff`", TRADEOFF_MOST_NAMES,
     .remark = "The other marks have no label."},
    {"Budgets marked in the figure `tradeoff`", TRADEOFF_MOST_BUDGETS,
     .remark = "With more, none is marked."},
    {"Queues in the figure `queues`", FIGURE_MOST_QUEUES,
     .remark = "With more, the busiest are drawn."},
    {"Length of a name in a figure", GNUPLOT_MOST_CHARACTERS, "characters",
     "A longer one is shortened in the middle."},
    {"Rows of a table in a report", MARKUP_MOST_ROWS,
     .remark = "The rest are cut, but `compare` and `check` print them all."},
    {"Size of a listing in a report", PAGE_MOST_LISTED_BYTES, "bytes",
     "The rest is cut, but `explain` prints all of it."},
    {0},
};

/* As in "4,096", "20 million" and "10^12". */
static void add_amount(Text *words, double amount)
{
    if (amount >= 1e12)
        text_printf(words, "10^%g", log10(amount));
    else if (amount >= 1e9)
        text_printf(words, "%g billion", amount / 1e9);
    else if (amount >= 1e6)
        text_printf(words, "%g million", amount / 1e6);
    else if (amount >= 1e3)
        text_printf(words, "%d,%03d", (int)amount / 1000, (int)amount % 1000);
    else
        text_printf(words, "%g", amount);
}

static void add_limit(Table *table, Limit limit)
{
    static const char *const sizes[] = {"bytes", "KiB", "MiB", "GiB"};
    for (size_t i = 1; i < COUNT_OF(sizes) && limit.unit && same_text(limit.unit, sizes[i - 1]) &&
                       fmod(limit.most, 1024) == 0;
         i++) {
        limit.most /= 1024;
        limit.unit = sizes[i];
    }
    Text words = {0};
    add_amount(&words, limit.most);
    if (limit.unit)
        text_printf(&words, " %s", limit.unit);
    if (limit.remark)
        text_printf(&words, ". %s", limit.remark);
    table_add_text(table, limit.what);
    table_add_text(table, text_string(&words));
    text_free(&words);
}

Topic limits_topic(Arena *arena)
{
    static const Column columns[] = {{"what", CELL_TEXT}, {"limit", CELL_TEXT}, {0}};
    static const Limit *const lists[] = {study_limits, load_limits, engine_limits, yarn_limits,
                                         command_limits};
    Table table = {columns};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const Limit *limit = lists[i]; limit->what; limit++)
            add_limit(&table, *limit);
    return topic_of(
        "limits",
        "The limits on studies, loads, engines, YARN, commands and figures, in that order. Going "
        "beyond one is an error, unless its row says what happens instead. The range of a single "
        "key is listed with that key, as what is allowed.",
        table, arena);
}
