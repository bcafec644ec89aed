/* The built-in profiles against the measurements of real clusters. It prints the figures of
 * experiments/profiles/README.md. */
#include "sim/calibrate/points.h"
#include "sim/load/table/rows.h"
#include "tests/support/support.h"

#include <ctype.h>

/* The last digit of a constant may differ with the machine's libm. */
static void assert_same_profile(const char *got, const char *committed)
{
    while (*got && *committed) {
        if (isdigit(*got) && isdigit(*committed)) {
            double number = scan_number(got, &got), expected = scan_number(committed, &committed);
            assert_close(number, expected, 0.004);
        } else if (*got++ != *committed++) {
            fail_msg("the profiles part at '%s'", committed - 1);
        }
    }
    assert_string_equal(got, committed);
}

static void fitting_gives_the_built_in_profiles(void **state)
{
    const char *const words[] = {"/usr/bin/env", formatted("TIRASIM=%s", PROGRAM),
                                 source_path("experiments/profiles/fit.sh"),
                                 shared_path("measured"), NULL};
    output_of(run_program(words, NULL));
    static const char *const names[] = {"cassandra.yaml", "hbase.yaml"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *built_in = source_path(formatted("sim/cluster/profiles/%s", names[i]));
        assert_same_profile(read_file(names[i]), read_file(built_in));
    }
}

static void the_real_runs_say_where_their_data_are(void **state)
{
    const char *const words[] = {source_path("experiments/real-runs/run.sh"), "nowhere", NULL};
    const char *message = refusal_of(run_program(words, NULL));
    assert_contains(message, "deib-polimi/RAS-real");
    assert_contains(message, "delftdata/espa-autoscaling");
}

/* HBase's tests, replayed through `tirasim run`. */

static const char *const metrics[] = {
    "total_throughput", "total_latency", "%_CPU_usage",   "cpu_user",   "cpu_system",
    "load_one",         "bytes_in",      "bytes_out",     "pkts_in",    "pkts_out",
    "mem_free",         "mem_cached",    "proc_run",      "proc_total", "disk_free",
    "write_io_reqs",    "read_latency",  "update_latency"};

enum { THROUGHPUT, LATENCY, CPU, METRICS = COUNT_OF(metrics), READ_METRICS = METRICS - 2 };
enum { MOST_TESTS = 1000 };

typedef struct {
    int run, vms, place; /* place is 1 for the first test after an action, and 2 for the second */
    int added;
    double load, read_fraction;
    double real[METRICS], first[METRICS], second[METRICS]; /* the last two are the model's */
} Trial;

static double number_in(Rows *rows, const char *heading)
{
    double number = NAN;
    assert_true(rows_number(rows, rows_find(rows, heading), &number, &(Error){0}));
    return number;
}

/* Those of runs 5 to 9. */
static size_t read_trials(Trial *trials)
{
    Lines *lines = lines_open(shared_path("measured/hbase/measurements.csv"), &(Error){0});
    assert_non_null(lines);
    Rows *rows = rows_over(lines, INT_UNSET);
    assert_non_null(rows);
    size_t count = 0;
    while (count < MOST_TESTS && rows_next(rows)) {
        bool added = same_text(rows_text(rows, rows_find(rows, "last_action")), "add_VMs");
        Trial *trial = &trials[count];
        *trial = (Trial){(int)number_in(rows, "run"),
                         (int)number_in(rows, "number_of_VMs"),
                         (int)fmax(number_in(rows, "test_after_action"), 0),
                         added ? (int)number_in(rows, "last_action_vms") : 0,
                         number_in(rows, "incoming_load"),
                         number_in(rows, "%_read_load")};
        for (size_t m = 0; m < METRICS; m++)
            trial->real[m] = number_in(rows, metrics[m]);
        count += trial->run >= 5;
    }
    rows_close(rows);
    lines_close(lines);
    return count;
}

/* As Tiramola did: the action on an idle cluster, a test of 180 s, a pause, and the test again. */
static void replay(Trial *trials, size_t count)
{
    Text study = {0};
    text_add(&study, "replications: 5\nrecord: all\nload: {constant: 1}\n"
                     "evaluate: {duration: 1620s}\n"
                     "control: {interval: 180s, wait_for_actions: false}\n"
                     "policies: {p: {model: schedule, vms: {180s: 5}}}\ncases:\n");
    for (const Trial *trial = trials; trial < trials + count; trial++)
        text_printf(&study,
                    "  t%03d: {cluster.vms: {initial: %d, min: 2}, policies.p.vms: {180s: %d}, "
                    "load: {read_fraction: %g, steps: {0s: 0, 1080s: %g, 1260s: 0, 1440s: %g, "
                    "1620s: 0}}}\n",
                    (int)(trial - trials), trial->vms - trial->added, trial->vms,
                    trial->read_fraction, trial->load, trial->load);
    const char *database = run_study(text_string(&study));

    Text *sql = &study;
    text_clear(sql);
    text_add(sql, "SELECT json_group_array(json(means)) FROM (SELECT json_array(");
    for (size_t m = 0; m < METRICS; m++)
        text_printf(sql, "%savg(json_extract(observation, '$.\"%s\"'))", m ? ", " : "", metrics[m]);
    text_add(sql, ") means FROM steps WHERE time_s IN (1260, 1620) GROUP BY params, time_s "
                  "ORDER BY params, time_s)");
    const json_t *means = parse_json(query_text(database, text_string(sql)));
    text_free(sql);
    assert_int_equal(json_array_size(means), 2 * count);
    for (size_t i = 0; i < count; i++) {
        for (size_t m = 0; m < METRICS; m++) {
            trials[i].first[m] = json_number_value(json_array_get(json_array_get(means, 2 * i), m));
            trials[i].second[m] =
                json_number_value(json_array_get(json_array_get(means, 2 * i + 1), m));
        }
    }
}

/* A second test that follows its first, which is then the trial before it. */
static bool is_settled(const Trial *trials, size_t i)
{
    return i > 0 && trials[i].place == 2 && trials[i - 1].place == 1;
}

static const Trial *replayed_trials(size_t *count)
{
    static Trial trials[MOST_TESTS];
    static size_t known;
    if (!known) {
        static Trial settled[MOST_TESTS];
        size_t all = read_trials(trials), kept = 0;
        for (size_t i = 0; i < all; i++)
            if (is_settled(trials, i))
                settled[kept++] = trials[i];
        replay(settled, kept);
        for (size_t i = 0, next = 0; i < all; i++)
            if (is_settled(trials, i))
                trials[i] = settled[next++];
        known = all;
    }
    *count = known;
    return trials;
}

typedef enum { PAIRS_ALL, PAIRS_SATURATED, PAIRS_UNSATURATED } Pairs;

/* The medians of the first test over the second, or for CPU use of their difference. */
static void compare_dip(size_t metric, Pairs kind, double tolerance)
{
    size_t count = 0, pairs = 0;
    const Trial *trials = replayed_trials(&count);
    double real[MOST_TESTS], model[MOST_TESTS];
    for (size_t i = 0; i < count; i++) {
        const Trial *trial = &trials[i];
        bool saturated = trial->real[THROUGHPUT] < 0.95 * trial->load;
        if (!is_settled(trials, i) || !trial->added ||
            kind == (saturated ? PAIRS_UNSATURATED : PAIRS_SATURATED))
            continue;
        double before = trials[i - 1].real[metric], after = trial->real[metric];
        real[pairs] = metric == CPU ? before - after : before / after;
        before = trial->first[metric], after = trial->second[metric];
        model[pairs++] = metric == CPU ? before - after : before / after;
    }
    double measured = quantile_of(real, pairs, 0.5), modelled = quantile_of(model, pairs, 0.5);
    print_message("dip, %zu pairs, %-16s real %6.2f model %6.2f\n", pairs, metrics[metric],
                  measured, modelled);
    assert_close(modelled, measured, tolerance);
}

static void an_addition_brings_the_measured_dip(void **state)
{
    static const double tolerances[][3] = {[PAIRS_ALL] = {0.05, 0.25, 0.15},
                                           [PAIRS_SATURATED] = {0.05, 0.05, 0.1},
                                           [PAIRS_UNSATURATED] = {0.1, 0.35, 0.55}};
    for (Pairs kind = 0; kind < COUNT_OF(tolerances); kind++)
        for (size_t metric = THROUGHPUT; metric <= CPU; metric++)
            compare_dip(metric, kind, tolerances[kind][metric]);
}

/* Prints the medians of a metric over the settled tests with this mix, and returns the median of
 * the model's relative error. */
static double level_error(size_t metric, double read_fraction)
{
    size_t count = 0, tests = 0;
    const Trial *trials = replayed_trials(&count);
    double real[MOST_TESTS], model[MOST_TESTS], errors[MOST_TESTS];
    for (size_t i = 0; i < count; i++) {
        if (!is_settled(trials, i) || trials[i].read_fraction != read_fraction)
            continue;
        real[tests] = trials[i].real[metric];
        model[tests] = trials[i].second[metric];
        errors[tests] = fabs(model[tests] / real[tests] - 1);
        tests++;
    }
    double error = quantile_of(errors, tests, 0.5);
    print_message("%3.0f%% reads, %3zu tests, %-16s real %9.4g model %9.4g error %4.1f%%\n",
                  100 * read_fraction, tests, metrics[metric], quantile_of(real, tests, 0.5),
                  quantile_of(model, tests, 0.5), 100 * error);
    return error;
}

static void writes_cost_what_was_measured(void **state)
{
    static const double mixes[] = {0.9, 0.7};
    for (size_t i = 0; i < COUNT_OF(mixes); i++) {
        assert_true(level_error(THROUGHPUT, mixes[i]) < 0.08);
        assert_true(level_error(CPU, mixes[i]) < 0.04);
        for (size_t metric = READ_METRICS; metric < METRICS; metric++)
            assert_true(level_error(metric, mixes[i]) < 0.2);
    }
}

static void the_monitor_reports_the_measured_levels(void **state)
{
    for (size_t metric = 0; metric < READ_METRICS; metric++)
        assert_true(level_error(metric, 1) < (metric == THROUGHPUT || metric == CPU ? 0.04 : 0.35));
}

RUN_TESTS(TEST(fitting_gives_the_built_in_profiles), TEST(the_real_runs_say_where_their_data_are),
          TEST(an_addition_brings_the_measured_dip), TEST(writes_cost_what_was_measured),
          TEST(the_monitor_reports_the_measured_levels))
