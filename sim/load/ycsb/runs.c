#include "sim/load/ycsb/runs.h"

static const double START_SLACK_S = 2;

/* Seconds are rounded down, so the rate of a run that is shorter than this is unreliable. */
static const Time SHORT_RUN = 5 * SECOND;

static StatusRun *oldest_open(const StatusRuns *runs)
{
    return runs->list.items + (runs->list.count > MOST_OPEN ? runs->list.count - MOST_OPEN : 0);
}

static StatusRun *end_of(const StatusRuns *runs)
{
    return runs->list.items + runs->list.count;
}

/* Lines without operations are alike for all clients, so they are never taken for copies. */
bool runs_skip_copy(StatusRuns *runs, const RunReport *report)
{
    if (runs->list.count == 0 || report->operations == 0)
        return false;
    StatusRun *run = oldest_open(runs);
    while (run < end_of(runs) &&
           !(run->last.text == report->text && !run->has_summary &&
             (run == runs_latest(runs) || (run->alternates && run->last.label == report->label))))
        run++;
    if (run == end_of(runs))
        return false;
    for (StatusRun *twin = end_of(runs); !run->is_doubled && twin-- > oldest_open(runs);)
        if (!twin->is_copy && twin->last.operations == 0 && twin->first.text == run->first.text)
            run->is_doubled = twin->is_copy = true;
    run->is_doubled = true;
    return true;
}

static bool can_continue(const StatusRun *run, const RunReport *report)
{
    return !run->is_copy && report->elapsed >= run->last.elapsed &&
           report->operations >= run->last.operations;
}

static bool shares_origin(const StatusRun *run, const RunReport *report)
{
    return run->first.label == report->label &&
           !(fabs(run->last.start_s - report->start_s) > START_SLACK_S);
}

static double rate_of(const RunReport *report)
{
    return isnan(report->rate) ? report->operations / fmax(1, to_seconds(report->elapsed))
                               : report->rate;
}

/* How far the run's operations are from those that the line implies for the line before it. */
static double distance(const StatusRun *run, const RunReport *report)
{
    double seconds = to_seconds(report->elapsed - run->last.elapsed);
    return fabs(report->operations - rate_of(report) * seconds - run->last.operations);
}

/* The distance that the rounding of seconds explains. Without a rate there is no telling. */
static double slack(const RunReport *report)
{
    return 1 + (isnan(report->rate) ? report->operations : 1.01 * report->rate);
}

/* Whether the line would come when the run's next one is due. */
static bool is_due(const StatusRun *run, const RunReport *report)
{
    Series series = builder_series(&run->progress.builder);
    return series.count == 0 || llabs(report->elapsed - run->last.elapsed -
                                      series_length(&series, series.count - 1)) <= SECOND;
}

/* A run's last line comes early. */
static bool seems_over(const StatusRun *run)
{
    Series series = builder_series(&run->progress.builder);
    return series.count > 1 && series_length(&series, series.count - 1) < series_length(&series, 0);
}

/* A run that has been silent since a later one began has most likely ended. Under a fixed target
 * its figures would fit the later run's lines as well as that run's own do. */
static double doubt_of_silent(const StatusRuns *runs, const StatusRun *run, const RunReport *report)
{
    const StatusRun *latest = runs_latest(runs);
    if (run == latest || (run->alternates && !run->has_summary))
        return 0;
    bool latest_can = can_continue(latest, report);
    if ((run->has_summary && !run->alternates) ||
        (!latest_can && run->last.elapsed > 0 && isnan(report->start_s) &&
         latest->first.label == report->label && distance(run, report) > slack(report)))
        return INFINITY;
    size_t intervals = latest->progress.builder.intervals.count;
    bool latest_goes_on = latest_can && intervals + (report->elapsed > latest->last.elapsed) >= 2;
    return latest_goes_on || !is_due(run, report) ? 2 * slack(report) : 0;
}

/* In operations; INFINITY if the line cannot be this run's. Between runs that fit alike, one
 * that goes on wins, then the nearer start and the shorter interval, but not one of no length. */
static double misfit(const StatusRuns *runs, const StatusRun *run, const RunReport *report)
{
    double seconds = to_seconds(report->elapsed - run->last.elapsed);
    double drift_s = fmin(fabs(report->start_s - run->last.start_s), START_SLACK_S);
    double tie_break = 0.002 * (seconds + 5 * drift_s + 20 * seems_over(run)) * rate_of(report);
    return distance(run, report) + doubt_of_silent(runs, run, report) + tie_break +
           (seconds > 0 ? 0 : 0.5 * slack(report));
}

/* A logger's prefix changes with every line, and a clock can be set, so a line that no run claims
 * by label and start may still continue one whose figures it fits. */
static bool fits_anyway(const StatusRun *run, const RunReport *report)
{
    return distance(run, report) <= slack(report) &&
           (report->elapsed > run->last.elapsed || run->last_line > run->first_line);
}

static StatusRun *nearest(const StatusRuns *runs, const RunReport *report,
                          bool (*admits)(const StatusRun *, const RunReport *))
{
    StatusRun *best = NULL;
    double least = INFINITY;
    for (StatusRun *run = end_of(runs); run-- > oldest_open(runs);) {
        if (!can_continue(run, report) || !admits(run, report))
            continue;
        double cost = runs->list.count > 1 ? misfit(runs, run, report) : 0;
        if (cost < least) {
            least = cost;
            best = run;
        }
    }
    return best;
}

static StatusRun *continued_run(const StatusRuns *runs, const RunReport *report)
{
    StatusRun *latest = runs_latest(runs);
    if (!latest || (report->elapsed == 0 && (report->operations == 0 || isnan(report->rate))))
        return NULL;
    if (isnan(report->operations))
        return isnan(latest->last.operations) && report->elapsed >= latest->last.elapsed ? latest
                                                                                         : NULL;
    StatusRun *run = nearest(runs, report, shares_origin);
    return run ? run : nearest(runs, report, fits_anyway);
}

StatusRun *runs_assign(StatusRuns *runs, const RunReport *report, Error *error)
{
    StatusRun *run = continued_run(runs, report);
    if (run && run != runs_latest(runs))
        run->alternates = runs_latest(runs)->alternates = true;
    if (!run) {
        if (runs->list.count == MOST_RUNS) {
            error_set(error, (Origin){0}, "the log has more than the limit of %d runs", MOST_RUNS);
            return NULL;
        }
        array_push(&runs->list, (StatusRun){.first = *report, .first_line = runs->line_count});
        run = end_of(runs) - 1;
    }
    run->last = *report;
    run->last_line = runs->line_count++;
    run->has_summary = false;
    runs->latest = (size_t)(run - runs->list.items);
    return run;
}

/* Ends every run, and keeps those that have an interval. */
static bool close_runs(StatusRuns *runs, Progress *whole, Error *error)
{
    Time longest = 0;
    for (StatusRun *run = runs->list.items; run < end_of(runs); run++) {
        if (!progress_end_run(&run->progress, error))
            return false;
        requests_add(&whole->all, run->progress.all, 1);
        whole->unplaced += run->progress.unplaced;
        longest = time_max(longest, run->last.elapsed);
    }
    size_t kept = 0;
    for (StatusRun *run = runs->list.items; run < end_of(runs); run++) {
        SeriesBuilder *builder = &run->progress.builder;
        if (builder->intervals.count == 1 && !run->progress.exact_ends)
            builder->details.items[0].is_short = run->last.elapsed < time_min(SHORT_RUN, longest);
        if (builder->intervals.count && !run->is_copy)
            runs->list.items[kept++] = *run;
        else
            builder_free(builder);
    }
    runs->list.count = kept;
    return true;
}

/* Undated clients start together, but a run that opens after another has ended follows it. */
static Time undated_offset(StatusRun *group, const Addend *addends, size_t index)
{
    for (size_t i = index > MOST_OPEN ? index - MOST_OPEN : 0; i < index; i++) {
        if (!group[i].is_followed && group[i].last_line < group[index].first_line &&
            group[i].first.label == group[index].first.label) {
            group[i].is_followed = true;
            return time_min(addends[i].offset + group[i].last.elapsed, TIME_LIMIT);
        }
    }
    return 0;
}

static bool add_group(StatusRun *group, size_t count, JoinedRuns *joined, Error *error)
{
    double earliest_s = NAN;
    for (size_t i = 0; i < count; i++)
        earliest_s = fmin(earliest_s, group[i].first.start_s);
    Addend *addends = NEW_ARRAY(Addend, count);
    for (size_t i = 0; i < count; i++) {
        double late_s = round((group[i].first.start_s - earliest_s) * 1e3) / 1e3;
        addends[i] =
            (Addend){group[i].progress.builder,
                     isnan(late_s) ? undated_offset(group, addends, i) : from_seconds(late_s)};
        group[i].progress.builder = (SeriesBuilder){0};
    }
    if (joined->whole.runs++ == 0)
        joined->start_s = fmin(joined->start_s, earliest_s);
    if (count > joined->most_clients)
        joined->most_clients = count;
    SeriesBuilder sum;
    bool ok = series_add_up(addends, count, &sum, error) &&
              builder_append(&joined->whole.builder, &sum, error);
    builder_free(&sum);
    free(addends);
    return ok;
}

bool runs_join(StatusRuns *runs, JoinedRuns *joined, Error *error)
{
    if (runs->list.count == 0)
        return true;
    joined->start_s = runs->list.items[0].first.start_s;
    if (!close_runs(runs, &joined->whole, error))
        return false;
    for (StatusRun *group = runs->list.items, *next = group; group < end_of(runs); group = next) {
        for (size_t last_line = group->last_line;
             next < end_of(runs) && next->first_line <= last_line; next++)
            last_line = next->last_line > last_line ? next->last_line : last_line;
        if (!add_group(group, (size_t)(next - group), joined, error))
            return false;
    }
    return true;
}

void runs_free(StatusRuns *runs)
{
    for (size_t i = 0; i < runs->list.count; i++)
        builder_free(&runs->list.items[i].progress.builder);
    array_free(&runs->list);
}
