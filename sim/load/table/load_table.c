#include "sim/load/table/load_table.h"

#include "sim/load/scan.h"
#include "sim/load/table/choice.h"
#include "sim/load/table/clock.h"
#include "sim/load/table/heading.h"
#include "sim/load/table/samples.h"

#include <stdio.h>

typedef struct {
    Rows *rows;
    const TableOptions *options;
    const Warnings *warnings;
    Error *error;
    Origin file;
    Choice choice;
    Clock clock;
    SeriesDraft *samples;
    size_t open_from;   /* the first sample whose date could be read both ways */
    Origin first_clash; /* the first row with the time of the row above and another value */
    Time step;
} Job;

static bool add_row(Job *job, Time time)
{
    SeriesDraft *samples = job->samples;
    size_t count = samples->intervals.count;
    double value = 0;
    if (!rows_number(job->rows, job->choice.load, &value, job->error))
        return false;
    if (value < 0)
        return fail_at(job->error, rows_origin(job->rows), "the load is negative: %g", value);
    if (count == SERIES_MOST_INTERVALS)
        return fail_at(job->error, rows_origin(job->rows), "more than the limit of %d rows",
                       SERIES_MOST_INTERVALS);
    value *= job->choice.scale;
    const Interval *items = samples->intervals.items;
    if (count && items[count - 1].end == time && items[count - 1].rate != value &&
        !job->first_clash.line)
        job->first_clash = rows_origin(job->rows);
    if (job->clock.month_first.count == 0)
        job->open_from = count + 1;
    array_push(&samples->intervals, (Interval){time, value});
    return true;
}

/* Whether a row without a time is only words. A first time that cannot be read is a fault. */
static bool is_aside(const Job *job)
{
    const char *time = rows_text(job->rows, job->choice.time);
    return rows_is_prose(job->rows) && !is_digit(*time) &&
           (job->samples->intervals.count > 0 || cell_is_missing(time));
}

static bool read_rows(Job *job)
{
    Origin first_prose = {0};
    size_t prose = 0;
    while (rows_next(job->rows)) {
        Time time = 0;
        if (clock_read(&job->clock, job->rows, &time, job->error)) {
            if (!add_row(job, time))
                return false;
        } else if (!is_aside(job)) {
            return false;
        } else if (prose++ == 0) {
            first_prose = rows_origin(job->rows);
        }
    }
    if (prose)
        warn_at(job->warnings, first_prose, "left out this row of text and %zu more", prose - 1);
    job->error->message[0] = '\0';
    return rows_finish(job->rows, job->error) &&
           (job->samples->intervals.count > 0 ||
            fail_at(job->error, job->file, "no load found: the table has no rows"));
}

/* Dates within one day give the same series whichever day it is. */
static bool settle_date_order(Job *job)
{
    const Clock *clock = &job->clock;
    if (clock->order == INT_UNSET &&
        (clock->orders_differ || (clock->first_open.line && job->options->placed)))
        return fail_at(job->error, clock->first_open,
                       "no date shows whether the day or the month comes first; set 'date_order' "
                       "to day_first or month_first");
    for (size_t i = 0; clock->order == MONTH_FIRST && i < clock->month_first.count; i++)
        job->samples->intervals.items[job->open_from + i].end = clock->month_first.items[i];
    return true;
}

static bool combine_repeats(Job *job)
{
    int duplicates = job->options->duplicates;
    Repeats repeats = samples_combine(job->samples, duplicates == DUPLICATES_SUM);
    if (duplicates != INT_UNSET || repeats.count == 0)
        return true;
    if (repeats.conflict != TIME_UNSET || !job->choice.per)
        return fail_at(job->error, job->first_clash.line ? job->first_clash : job->file,
                       "%zu of the rows repeat the time of another; set 'duplicates' to sum or "
                       "mean, or 'time_column' to none and a 'step' to take the rows as they come",
                       repeats.count);
    warn_at(job->warnings, job->file,
            "left out %zu rows that repeat another; to add them, set 'duplicates' to sum",
            repeats.count);
    return true;
}

/* Numbers without a unit are in whatever unit makes their usual spacing the user's step. */
static bool stretch_times(Job *job, Time spacing)
{
    SeriesDraft *samples = job->samples;
    long double factor = (long double)job->step / spacing;
    if (!series_check_size(0, to_seconds(draft_end(samples)) * (double)factor, job->error))
        return fail_at(job->error, job->file, "%s", job->error->message);
    Interval *items = samples->intervals.items;
    for (size_t i = 1; i < samples->intervals.count; i++)
        items[i].end = time_max(items[i - 1].end + 1, llrintl(items[i].end * factor));
    return true;
}

/* Numbers without a unit are seconds, unless they are as likely something else. */
static bool check_seconds(const Job *job)
{
    const Layout *layout = rows_layout(job->rows);
    const char *doubt = NULL;
    if (job->clock.may_be_days && job->step <= SECOND)
        doubt = "could hold seconds or a spreadsheet's days";
    else if (job->step == SECOND &&
             !heading_read(layout->columns[job->choice.time].heading).is_time)
        doubt = "rises by 1, which could be a second, an hour or just a row";
    return !doubt || fail_at(job->error, job->file, "%s %s; set 'step' to how long each row lasts",
                             column_name(layout, job->choice.time).text, doubt);
}

static bool find_step(Job *job)
{
    job->step = job->options->step;
    if (job->samples->intervals.count == 1)
        return job->step != TIME_UNSET ||
               fail_at(job->error, job->file,
                       "the table has only one time; set 'step' to how long it lasts");
    Time spacing = samples_step(job->samples, !job->choice.per);
    if (job->step != TIME_UNSET)
        return !job->clock.unit_guessed || stretch_times(job, spacing);
    job->step = spacing;
    return !job->clock.unit_guessed || check_seconds(job);
}

/* To three digits in the largest unit that fits, such as "3.44d". */
static DurationText roughly(Time time)
{
    static const Time units[] = {DAY, HOUR, MINUTE};
    DurationText result = duration_text(time);
    for (size_t i = COUNT_OF(units); i-- > 0 && time >= units[i];)
        snprintf(result.text, sizeof result.text, time < 1000 * DAY ? "%.3g%c" : "%.0f%c",
                 (double)time / (double)units[i], "dhm"[i]);
    return result;
}

/* A column that is the time only by its place, and is out of order, must at least be regular. */
static bool check_regular(const Job *job, size_t rows, const Gaps *gaps)
{
    const Layout *layout = rows_layout(job->rows);
    if (!job->clock.unit_guessed || layout->heading_line || job->options->time_column ||
        job->choice.time < 0 || layout->columns[job->choice.time].ordered ||
        gaps->count < 3 + rows / 8)
        return true;
    return fail_at(job->error, job->file,
                   "%s is neither in order nor evenly spaced, so it may not be the time; set "
                   "'time_column', or for one column with decimal commas, 'decimal' and 'step'",
                   column_name(layout, job->choice.time).text);
}

static bool make_series(Job *job)
{
    Gaps gaps = {0};
    size_t rows = job->samples->intervals.count;
    if (!samples_to_series(job->samples, job->step, job->choice.per, &gaps, job->error))
        return fail_at(job->error, job->file, "%s", job->error->message);
    if (!check_regular(job, rows, &gaps))
        return false;
    if (gaps.count)
        warn_at(job->warnings, job->file,
                "%zu gap%s, %s in all, the longest %s from %s after the start; %s%s", gaps.count,
                gaps.count > 1 ? "s" : "", roughly(gaps.total).text, roughly(gaps.longest).text,
                roughly(gaps.longest_at).text,
                job->choice.per ? "the last rate holds there" : "there is no load there",
                job->choice.unit_assumed ? " (if these are counts, set 'unit' to per_step)" : "");
    return true;
}

static void describe(const Job *job, TraceFacts *facts)
{
    const Layout *layout = rows_layout(job->rows);
    const Choice *choice = &job->choice;
    snprintf(facts->source, sizeof facts->source, "a table with %s in %s, %s%s%s apart",
             choice->per ? "rates" : "counts", column_name(layout, choice->load).text,
             choice->time >= 0 ? column_name(layout, choice->time).text : "",
             choice->time >= 0 ? " as the time, and rows " : "and rows ",
             duration_text(job->step).text);
}

bool load_table_read(Rows *rows, const TableOptions *options, const Warnings *warnings,
                     Recording *recording, Error *error)
{
    Job job = {
        rows, options, warnings, error, {rows_origin(rows).file, 0}, .samples = &recording->draft};
    if (!choice_make(rows, options, &job.choice, error))
        return false;
    job.clock = clock_of(rows_layout(rows), job.choice.time, options->date_order);
    bool ok = read_rows(&job) && settle_date_order(&job);
    clock_free(&job.clock);
    if (!ok)
        return false;
    recording->start_s = clock_start_s(&job.clock) + to_seconds(samples_sort(job.samples));
    if (!combine_repeats(&job) || !find_step(&job) || !make_series(&job))
        return false;
    describe(&job, &recording->facts);
    return true;
}
