#include "sim/load/table/series_set.h"

#include "sim/load/table/samples.h"

#include <stdio.h>

/* A series on its way to being a load. */
typedef struct {
    const Readings *readings;
    SeriesBuilder *samples; /* counted from `offset` */
    Time offset;
    Repeats repeats;
    bool looks_cumulative;
    bool is_counter;
    Time per;          /* the values are rates for each such time, or counts if it is 0 */
    bool unit_assumed; /* only `peak` made it needless */
    bool ends_short;   /* its rows are stamped at their ends */
    Time step;         /* TIME_UNSET until it is known */
} Part;

typedef struct {
    SeriesSet *set;
    const TraceSource *source;
    ARRAY(Part) parts;
    Gaps gaps;
} Sum;

static Part *end_of(const Sum *sum)
{
    return sum->parts.items + sum->parts.count;
}

#define refuse(sum, ...) fail_at((sum)->source->error, (sum)->source->origin, __VA_ARGS__)

/* A series that begins only after the change has no repeated hour to show it, and moves too. */
static void undo_clock_change(const SeriesSet *set)
{
    Time change = TIME_NEVER;
    for (size_t i = 0; i < set->list.count; i++)
        change = time_min(change, samples_undo_clock_change(&set->list.items[i].samples));
    if (change == TIME_NEVER)
        return;
    for (size_t i = 0; i < set->list.count; i++)
        samples_delay_if_from(&set->list.items[i].samples, change, HOUR);
    warn_at(set->source->warnings, set->source->origin,
            "an hour comes twice, as when the clocks go back; the later rows are moved an hour on");
}

static void put_in_order(Sum *sum)
{
    SeriesSet *set = sum->set;
    if (set->times.is_local)
        undo_clock_change(set);
    for (Readings *readings = set->list.items; readings < set->list.items + set->list.count;
         readings++) {
        Part part = {readings, &readings->samples, .step = TIME_UNSET};
        if (!set->is_whole_table)
            samples_drop_missing(part.samples);
        if (part.samples->intervals.count == 0)
            continue;
        part.offset = samples_sort(part.samples);
        if (!set->shortest_interval) /* where intervals are joined, so are those of no length */
            part.repeats =
                samples_combine(part.samples, sum->source->options->duplicates == DUPLICATES_SUM);
        array_push(&sum->parts, part);
    }
}

static bool refuse_unit(const Sum *sum, const Part *part)
{
    const SeriesSet *set = sum->set;
    bool could_count = part->looks_cumulative || part->readings->heading.is_total;
    if (part->looks_cumulative)
        error_set(
            sum->source->error, set->origin,
            "%s hardly ever falls, so it could be a running total or a rising load; set "
            "'unit' to cumulative for a total, to per_step for counts, or to per_second for rates",
            part->readings->name);
    else
        error_set(sum->source->error, set->origin,
                  "%s could hold rates or counts; set 'unit' to per_second or per_step%s%s",
                  part->readings->name,
                  could_count            ? ", or for a running total to cumulative"
                  : set->times.is_uneven ? ""
                                         : ", or rescale the load with 'peak'",
                  set->unit_hint ? set->unit_hint : "");
    return series_set_offer_requests(set);
}

/* The unit that the user or the format gives, or INT_UNSET. */
static int stated_unit(const Sum *sum, const Part *part)
{
    int unit = sum->source->options->unit;
    return unit != INT_UNSET ? unit : part->readings->unit;
}

/* With `peak`, any values will do as rates, unless they seem to describe single requests. */
static bool may_assume_rates(const Sum *sum, const Part *part)
{
    const TableOptions *options = sum->source->options;
    return options->rescaled &&
           !(part->readings->heading.is_other && sum->set->times.is_irregular &&
             sum->set->is_whole_table && options->duplicates == INT_UNSET);
}

static bool choose_unit(const Sum *sum, Part *part, bool totals_rise)
{
    const Heading *heading = &part->readings->heading;
    int unit = stated_unit(sum, part);
    if (unit == UNIT_PER_REQUEST)
        return refuse(sum, "'unit' is per_request, but the file has no row for each request");
    if (unit != INT_UNSET) {
        part->is_counter = unit == UNIT_CUMULATIVE;
        if (unit == UNIT_PER_SECOND || unit == UNIT_USERS) /* users hold in gaps, as rates do */
            part->per = heading->is_formatted ? heading->per : SECOND;
        return true;
    }
    part->per = heading->per;
    part->is_counter = !heading->per && heading->is_total && totals_rise;
    if (heading->per || heading->is_per_step || part->is_counter)
        return true;
    part->unit_assumed = !heading->is_count;
    part->per = part->unit_assumed ? SECOND : 0;
    return (!part->looks_cumulative && (heading->is_count || may_assume_rates(sum, part))) ||
           refuse_unit(sum, part);
}

/* A total that lived briefly, or stood still, is a counter if others beside it are. One that
 * mostly stood still, and has no such others, needs `unit`. */
static bool choose_units(Sum *sum)
{
    bool totals_rise = false;
    const Part *rising = NULL;
    for (Part *part = sum->parts.items; part < end_of(sum); part++) {
        const Heading *heading = &part->readings->heading;
        if (stated_unit(sum, part) != INT_UNSET || heading->per)
            continue;
        Trend trend = samples_trend(part->samples);
        part->looks_cumulative =
            heading->is_total ? trend_hardly_falls(&trend) : trend_looks_cumulative(&trend);
        totals_rise |= heading->is_total && trend_looks_cumulative(&trend);
        if (part->looks_cumulative && !heading->is_total && !heading->is_per_step)
            rising = part;
    }
    if (rising)
        return refuse_unit(sum, rising);
    for (Part *part = sum->parts.items; part < end_of(sum); part++)
        if (!choose_unit(sum, part, totals_rise))
            return false;
    return true;
}

static bool check_repeats(const Sum *sum)
{
    size_t count = 0;
    bool matter = false;
    for (Part *part = sum->parts.items; part < end_of(sum); part++) {
        count += part->repeats.count;
        matter |= part->repeats.differ || (part->repeats.count && !part->per && !part->is_counter);
    }
    const SeriesSet *set = sum->set;
    if (sum->source->options->duplicates != INT_UNSET || count == 0)
        return true;
    if (!matter) {
        warn_at(sum->source->warnings, sum->source->origin,
                "left out %zu rows that repeat another; to add them, set 'duplicates' to sum",
                count);
        return true;
    }
    error_set(
        sum->source->error, set->first_clash.line ? set->first_clash : sum->source->origin,
        "%zu of the rows repeat the time of another; set 'duplicates' to sum or mean%s", count,
        set->times.name ? ", or 'time_column' to none and a 'step' to take the rows as they come"
                        : "");
    return series_set_offer_requests(set);
}

/* Numbers without a unit are in whatever unit makes their usual spacing the user's step. */
static bool stretch_times(Sum *sum, long double factor)
{
    for (Part *part = sum->parts.items; part < end_of(sum); part++) {
        double end_s = to_seconds(llabs(part->offset) + builder_end(part->samples));
        if (!series_check_size(0, end_s * (double)factor, sum->source->error))
            return refuse(sum, "%s", sum->source->error->message);
        part->offset = llrintl(part->offset * factor);
        if (part->step != TIME_UNSET)
            part->step = llrintl(part->step * factor);
        Interval *items = part->samples->intervals.items;
        for (size_t i = 1; i < part->samples->intervals.count; i++)
            items[i].end = time_max(items[i - 1].end + 1, llrintl(items[i].end * factor));
    }
    return true;
}

/* Numbers without a unit are seconds, unless they are as likely something else. */
static bool check_seconds(const Sum *sum, Time step)
{
    const TimeForm *times = &sum->set->times;
    const char *doubt = NULL;
    if (times->may_be_days && step <= SECOND)
        doubt = "could hold seconds or a spreadsheet's days";
    else if (step == SECOND && !times->is_named)
        doubt = "rises by 1, which could be a second, an hour or just a row";
    return !doubt ||
           refuse(sum, "%s %s; set 'step' to how long each row lasts", times->name, doubt);
}

static void find_spacing(const Sum *sum, Part *part)
{
    const TimeForm *times = &sum->set->times;
    if (times->grid && (part->step = samples_common_unit(part->samples)) % times->grid == 0)
        return;
    Time given = times->unit_guessed ? TIME_UNSET : sum->source->options->step;
    part->step = times->name && !part->is_counter
                     ? samples_step_before_short_end(part->samples, given)
                     : TIME_UNSET;
    part->ends_short = part->step != TIME_UNSET;
    if (!part->ends_short)
        part->step = time_max(1, samples_step(part->samples, !part->per && !part->is_counter));
}

/* Returns the shortest of the series' usual spacings, or TIME_NEVER if none has one. */
static Time find_spacings(Sum *sum)
{
    Time shortest = TIME_NEVER;
    for (Part *part = sum->parts.items; part < end_of(sum); part++) {
        if (part->samples->intervals.count < 2)
            continue;
        find_spacing(sum, part);
        shortest = time_min(shortest, part->step);
    }
    return shortest;
}

static bool find_steps(Sum *sum)
{
    Time given = sum->source->options->step, shortest = find_spacings(sum);
    bool is_guess = sum->set->times.unit_guessed && shortest != TIME_NEVER;
    if (given == TIME_UNSET && shortest == TIME_NEVER && !sum->parts.items->is_counter)
        return refuse(sum, "the table has only one time; set 'step' to how long it lasts");
    if (is_guess && !(given == TIME_UNSET ? check_seconds(sum, shortest)
                                          : stretch_times(sum, (long double)given / shortest)))
        return false;
    for (Part *part = sum->parts.items; part < end_of(sum); part++)
        if (part->step == TIME_UNSET || (given != TIME_UNSET && !is_guess))
            part->step = given == TIME_UNSET ? shortest : given;
    return true;
}

static bool make_load(Sum *sum, Part *part)
{
    Error *error = sum->source->error;
    if (part->is_counter) {
        samples_drop_missing(part->samples);
        if (part->samples->intervals.count)
            part->offset += samples_sort(part->samples);
        return samples_to_increases(part->samples, sum->set->shortest_interval, error);
    }
    Time last = part->step;
    if (part->ends_short) {
        last = samples_stamp_at_starts(part->samples, part->step);
        part->offset -= part->step;
    }
    Gaps gaps = {0};
    if (!samples_to_series(part->samples, part->step, last, part->per, &gaps, error))
        return false;
    if (part->ends_short)
        builder_mark_last_short(part->samples);
    sum->gaps.count += gaps.count;
    sum->gaps.total = time_min(sum->gaps.total + gaps.total, TIME_LIMIT);
    if (gaps.longest > sum->gaps.longest) {
        sum->gaps.longest = gaps.longest;
        sum->gaps.longest_at = part->offset + gaps.longest_at;
    }
    return true;
}

/* A column that is the time only by its place, and is out of order, must at least be regular. */
static bool make_loads(Sum *sum)
{
    size_t rows = 0;
    for (Part *part = sum->parts.items; part < end_of(sum); part++) {
        rows += part->samples->intervals.count;
        if (!make_load(sum, part))
            return refuse(sum, "%s", sum->source->error->message);
    }
    if (!sum->set->times.is_doubtful || sum->gaps.count < 3 + rows / 8)
        return true;
    error_set(sum->source->error, sum->source->origin,
              "%s is neither in order nor evenly spaced, so it may not be the time; set "
              "'time_column' to the column that is, or to none with a 'step'",
              sum->set->times.name);
    return series_set_offer_requests(sum->set);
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

static void warn_of_gaps(const Sum *sum, Time start)
{
    const Gaps *gaps = &sum->gaps;
    const Part *first = sum->parts.items;
    if (gaps->count)
        warn_at(sum->source->warnings, sum->source->origin,
                "%zu gap%s, %s in all, the longest %s from %s after the start; %s%s", gaps->count,
                gaps->count > 1 ? "s" : "", roughly(gaps->total).text, roughly(gaps->longest).text,
                roughly(gaps->longest_at - start).text,
                first->per ? "the last rate holds there" : "there is no load there",
                first->unit_assumed ? " (if these are counts, set 'unit' to per_step)" : "");
}

static void describe(const Sum *sum, TraceFile *file)
{
    const Part *first = sum->parts.items, *last = first + sum->parts.count - 1;
    const char *time = sum->set->times.name;
    trace_file_describe(file, " with %s in %s",
                        first->is_counter                       ? "a running total"
                        : stated_unit(sum, first) == UNIT_USERS ? "numbers of users"
                        : first->per                            ? "rates"
                                                                : "counts",
                        first->readings->name);
    if (!same_text(first->readings->name, last->readings->name))
        trace_file_describe(file, " to %s", last->readings->name);
    if (sum->parts.count > 1)
        trace_file_describe(file, ", %zu series added up", sum->parts.count);
    if (time && *time)
        trace_file_describe(file, ", %s as the time", time);
    trace_file_describe(file, ", and %s %s apart%s", time ? "rows" : "values",
                        duration_text(first->step).text,
                        first->ends_short ? " that end at their times" : "");
}

static bool add_loads(Sum *sum, TraceFile *file)
{
    Addend *addends = NEW_ARRAY(Addend, sum->parts.count);
    size_t count = 0;
    Time start = TIME_NEVER;
    for (Part *part = sum->parts.items; part < end_of(sum); part++) {
        if (part->samples->intervals.count == 0)
            continue;
        start = time_min(start, part->offset);
        addends[count++] = (Addend){*part->samples, part->offset};
        *part->samples = (SeriesBuilder){0};
    }
    for (size_t i = 0; i < count; i++)
        addends[i].offset = time_min(addends[i].offset - start, TIME_LIMIT);
    Error *error = sum->source->error;
    bool ok = count ? series_add_up(addends, count, &file->builder, error)
                    : fail(error, "no load found: a running total needs readings at two times");
    free(addends);
    if (!ok)
        return refuse(sum, "%s", error->message);
    file->start_s = sum->set->start_s + to_seconds(start);
    warn_of_gaps(sum, start);
    describe(sum, file);
    return true;
}

bool series_set_add_up(SeriesSet *set, TraceFile *file)
{
    Sum sum = {set, set->source};
    put_in_order(&sum);
    bool ok = sum.parts.count ? choose_units(&sum) && check_repeats(&sum) && find_steps(&sum) &&
                                    make_loads(&sum) && add_loads(&sum, file)
                              : refuse(&sum, "no load found: it has no values");
    array_free(&sum.parts);
    return ok;
}
