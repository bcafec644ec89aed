#include "sim/calibrate/series/series_calibration.h"

#include "sim/calibrate/block.h"
#include "sim/calibrate/calibration.h"
#include "sim/calibrate/series/delays.h"

/* Of the windows that are fitted, and have a latency. */
static SizeRange fitted_sizes(const Recording *recording)
{
    SizeRange sizes = {.least = INT_MAX};
    for (size_t i = 0; i < recording->windows.count; i++) {
        const Window *window = &recording->windows.items[i];
        if (!window->held_out && !isnan(window->gauges[GAUGE_LATENCY]))
            sizes_add(&sizes, window->vms);
    }
    return sizes;
}

static bool check_clients(const Recording *recording, const Node *block, Reader *reader)
{
    double requests = 0;
    for (size_t i = 0; i < recording->windows.count; i++) {
        const Window *window = &recording->windows.items[i];
        requests +=
            fmax(window->gauges[GAUGE_THROUGHPUT], 0) * to_seconds(window->to - window->from);
    }
    if (recording->users && requests == 0 && !block_get(reader->arena, block, "clients.think"))
        return fail(reader->error, "without a throughput, the runs do not show how long users "
                                   "think; give it, as in --set clients.think=1s");
    return !recording->users || requests <= MOST_REPLAYED_REQUESTS ||
           fail(reader->error,
                "the users sent %.3g requests, and the limit is %g; pick fewer rows with --where",
                requests, MOST_REPLAYED_REQUESTS);
}

static bool check_sizes(const Recording *recording, int masters, Error *error)
{
    for (size_t i = 0; i < recording->windows.count; i++)
        if (masters > 0 && recording->windows.items[i].vms <= masters)
            return fail(error, "a row of %d VMs has no worker if masters is %d",
                        recording->windows.items[i].vms, masters);
    return true;
}

bool calibrate_series(const Recording *recording, const Node *given, int threads, Reader *reader,
                      SeriesCalibration *calibration)
{
    SizeRange sizes = fitted_sizes(recording);
    if (sizes.rows < LEAST_MEASUREMENTS)
        return fail(reader->error, "a fit needs at least %d measurements, and has %zu",
                    LEAST_MEASUREMENTS, sizes.rows);
    *calibration = (SeriesCalibration){
        recording, .replayed = ARENA_ARRAY(reader->arena, Replayed, recording->windows.count)};
    const Node *block = block_complete(given, sizes.least, sizes.most,
                                       recording->windows.items->cpus, false, reader);
    if (!block || !check_clients(recording, block, reader))
        return false;
    block = delays_add(recording, block, reader->arena);
    calibration->fit = series_fit(recording, block, threads, reader);

    const ClusterSettings *settings = NULL;
    Reader quiet = {reader->arena, reader->inputs, reader->error};
    if (!block_read(calibration->fit.block, reader, &settings) ||
        !replay_runs(recording, calibration->fit.block, false, &quiet, calibration->replayed))
        return false;
    if (!check_sizes(recording, cluster_facts(settings).masters, reader->error))
        return false;
    calibration->lacks_delays =
        sizes.least < sizes.most && cluster_facts(settings).lead_time_s == 0;
    if (*calibration->fit.guessed)
        warn_at(reader->warnings, (Origin){0},
                "the runs do not identify %s, where other values would fit as well; record runs "
                "from light load to overload, or give values with --set",
                calibration->fit.guessed);
    return true;
}

void series_calibration_write_profile(const SeriesCalibration *calibration, Text *yaml)
{
    text_printf(yaml, "# Fitted by tirasim calibrate to a replay of %zu rows.\n",
                fitted_sizes(calibration->recording).rows);
    if (*calibration->fit.guessed)
        text_printf(yaml, "# Not identified, and one of many fits: %s\n", calibration->fit.guessed);
    block_write(calibration->fit.block, calibration->lacks_delays, yaml);
}

static const Column error_columns[] = {
    {"data", CELL_TEXT, .meaning = "Whether the fit had seen these rows."},
    {"runs", CELL_INTEGER, .meaning = "How many runs have such rows."},
    {"throughput_pct", CELL_NUMBER, "%", "The median error in throughput, over spans of rows."},
    {"latency_pct", CELL_NUMBER, "%", "The same for mean latency."},
    {"cpu_use_pct", CELL_NUMBER, "%", "The same for CPU use."},
    {"run_throughput_pct", CELL_NUMBER, "%", "The median error in a whole run's throughput."},
    {"run_latency_pct", CELL_NUMBER, "%", "The same for its mean latency."},
    {0},
};

static double median_error(const SeriesCalibration *calibration, const WindowSpans *spans,
                           bool held_out, Gauge gauge)
{
    double *errors = NEW_ARRAY(double, spans->count);
    for (size_t i = 0; i < spans->count; i++) {
        const WindowSpan *span = &spans->items[i];
        Replayed means = span_replayed(calibration->recording, span, calibration->replayed);
        errors[i] = span->held_out == held_out
                        ? 100 * fabs(means.gauges[gauge] / span->measured[gauge] - 1)
                        : NAN;
    }
    double median = quantile_of(errors, spans->count, 0.5);
    free(errors);
    return median;
}

static int count_runs(const WindowSpans *spans, bool held_out)
{
    int count = 0;
    size_t last = SIZE_MAX;
    for (size_t i = 0; i < spans->count; i++) {
        if (spans->items[i].held_out == held_out && spans->items[i].run != last) {
            last = spans->items[i].run;
            count++;
        }
    }
    return count;
}

void series_calibration_errors(const SeriesCalibration *calibration, Table *table)
{
    const Recording *recording = calibration->recording;
    WindowSpans spans = spans_cut(recording, spans_usual_length(recording));
    WindowSpans runs = spans_cut(recording, SIZE_MAX);
    table->columns = error_columns;
    for (int held_out = 0; held_out < 2 && count_runs(&runs, held_out) > 0; held_out++) {
        table_add_text(table, held_out ? "held out" : "fitted");
        table_add_integer(table, count_runs(&runs, held_out));
        for (Gauge gauge = 0; gauge <= GAUGE_CPU; gauge++)
            table_add_number(table, median_error(calibration, &spans, held_out, gauge));
        for (Gauge gauge = 0; gauge <= GAUGE_LATENCY; gauge++)
            table_add_number(table, median_error(calibration, &runs, held_out, gauge));
    }
    array_free(&spans);
    array_free(&runs);
}
