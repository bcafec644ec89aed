#include "sim/load/table/samples.h"

#include "base/extremes.h"

#include <gsl/gsl_sort_long.h>

enum { MOST_SPACINGS = 1 << 16 }; /* from which the usual one is found */

static Time spacing_before(const SeriesBuilder *samples, size_t index)
{
    return samples->intervals.items[index].end - samples->intervals.items[index - 1].end;
}

/* Times of samples wander a little. */
static bool is_about(Time spacing, Time step)
{
    return llabs(spacing - step) <= step / 4;
}

Time samples_undo_clock_change(SeriesBuilder *samples)
{
    size_t count = samples->intervals.count, moves[2] = {0}, places[2] = {0}; /* falls, and rises */
    for (size_t i = 1; i < count; i++) {
        Time spacing = spacing_before(samples, i);
        if (spacing) {
            moves[spacing > 0]++;
            places[spacing > 0] = i;
        }
    }
    bool rising = moves[1] > moves[0];
    if (moves[!rising] != 1 || moves[rising] < 2)
        return TIME_NEVER;
    size_t at = places[!rising];
    Time step = HOUR - llabs(spacing_before(samples, at));
    if (step <= 0 || !((at > 1 && is_about(llabs(spacing_before(samples, at - 1)), step)) ||
                       (at + 1 < count && is_about(llabs(spacing_before(samples, at + 1)), step))))
        return TIME_NEVER;
    Interval *items = samples->intervals.items;
    for (size_t i = rising ? at : 0; i < (rising ? count : at); i++)
        items[i].end += HOUR;
    return items[rising ? at : at - 1].end;
}

void samples_delay_if_from(SeriesBuilder *samples, Time from, Time delay)
{
    for (size_t i = 0; i < samples->intervals.count; i++)
        if (samples->intervals.items[i].end < from)
            return;
    for (size_t i = 0; i < samples->intervals.count; i++)
        samples->intervals.items[i].end += delay;
}

void samples_drop_missing(SeriesBuilder *samples)
{
    size_t kept = 0;
    for (size_t i = 0; i < samples->intervals.count; i++)
        if (!isnan(samples->intervals.items[i].rate))
            samples->intervals.items[kept++] = samples->intervals.items[i];
    samples->intervals.count = kept;
}

Time samples_common_unit(const SeriesBuilder *samples)
{
    const Interval *items = samples->intervals.items;
    Time unit = 0;
    for (size_t i = 0; i < samples->intervals.count; i++) {
        for (Time other = items[i].end; unit && other % unit;) { /* Euclid */
            Time rest = other % unit;
            other = unit;
            unit = rest;
        }
        unit = unit ? unit : items[i].end;
    }
    return unit;
}

/* Least significant bits first, and so stable. Times must not be negative. */
static void radix_sort(SeriesBuilder *samples, Time latest)
{
    enum { BITS = 11, BUCKETS = 1 << BITS };
    size_t count = samples->intervals.count;
    Interval *from = samples->intervals.items, *to = NEW_ARRAY(Interval, count);
    Time unit = time_max(1, samples_common_unit(samples));
    for (size_t i = 0; i < count; i++)
        from[i].end /= unit;
    for (int shift = 0; shift < 63 && (latest / unit) >> shift; shift += BITS) {
        size_t starts[BUCKETS + 1] = {0};
        for (size_t i = 0; i < count; i++)
            starts[((from[i].end >> shift) & (BUCKETS - 1)) + 1]++;
        for (int bucket = 0; bucket < BUCKETS; bucket++)
            starts[bucket + 1] += starts[bucket];
        for (size_t i = 0; i < count; i++)
            to[starts[(from[i].end >> shift) & (BUCKETS - 1)]++] = from[i];
        Interval *sorted = to;
        to = from;
        from = sorted;
    }
    for (size_t i = 0; i < count; i++)
        from[i].end *= unit;
    free(to);
    samples->intervals.items = from;
    samples->intervals.capacity = count;
}

Time samples_sort(SeriesBuilder *samples)
{
    Interval *items = samples->intervals.items;
    size_t count = samples->intervals.count;
    Time earliest = items[0].end, latest = earliest;
    bool rises = false, falls = false;
    for (size_t i = 1; i < count; i++) {
        rises |= items[i].end > items[i - 1].end;
        falls |= items[i].end < items[i - 1].end;
        earliest = time_min(earliest, items[i].end);
        latest = time_max(latest, items[i].end);
    }
    for (size_t i = 0; earliest != 0 && i < count; i++)
        items[i].end -= earliest;
    for (size_t i = 0; falls && !rises && i < count / 2; i++) {
        Interval early = items[count - 1 - i];
        items[count - 1 - i] = items[i];
        items[i] = early;
    }
    if (falls && rises)
        radix_sort(samples, latest - earliest);
    return earliest;
}

static double combine(const Interval *group, size_t count, bool sum, Repeats *repeats)
{
    double total = 0, first = NAN, present = 0;
    bool alike = true;
    for (size_t i = 0; i < count; i++) {
        if (isnan(group[i].rate))
            continue;
        first = present++ == 0 ? group[i].rate : first;
        total += group[i].rate;
        alike &= group[i].rate == first;
    }
    repeats->count += count - 1;
    repeats->differ |= !alike;
    if (sum && present > 0)
        return total;
    return alike ? first : total / present;
}

Repeats samples_combine(SeriesBuilder *samples, bool sum)
{
    Interval *items = samples->intervals.items;
    size_t count = samples->intervals.count, kept = 0;
    Repeats repeats = {0};
    for (size_t i = 0, next = 1; i < count; i = next++) {
        while (next < count && items[next].end == items[i].end)
            next++;
        double value = next == i + 1 ? items[i].rate : combine(&items[i], next - i, sum, &repeats);
        items[kept++] = (Interval){items[i].end, value};
    }
    samples->intervals.count = kept;
    return repeats;
}

Trend samples_trend(const SeriesBuilder *samples)
{
    Trend trend = {0};
    for (size_t i = 0; i < samples->intervals.count && trend.resets == trend.falls; i++)
        trend_add(&trend, samples->intervals.items[i].rate);
    return trend;
}

Time samples_step(const SeriesBuilder *samples, bool sparse)
{
    const Interval *items = samples->intervals.items;
    size_t all = samples->intervals.count - 1, count = all < MOST_SPACINGS ? all : MOST_SPACINGS;
    Time *spacings = NEW_ARRAY(Time, count);
    for (size_t i = 0; i < count; i++)
        spacings[i] = items[i * all / count + 1].end - items[i * all / count].end;
    gsl_sort_long(spacings, 1, count);
    Time median = spacings[(count - 1) / 2], narrow = spacings[count / 10];
    bool on_grid = sparse;
    for (size_t i = 0; i < count; i++)
        on_grid = on_grid && spacings[i] % narrow == 0;
    free(spacings);
    return on_grid ? narrow : median;
}

Time samples_step_before_short_end(const SeriesBuilder *samples, Time given)
{
    size_t last = samples->intervals.count - 1;
    if (last < 3 || spacing_before(samples, last) >= spacing_before(samples, last - 1))
        return TIME_UNSET;
    SeriesBuilder others = *samples;
    others.intervals.count--;
    Time step = samples_step(&others, false);
    for (size_t i = 1; i < last; i++)
        if (!is_about(spacing_before(samples, i), step))
            return TIME_UNSET;
    return 2 * spacing_before(samples, last) < (given == TIME_UNSET ? step : time_min(step, given))
               ? step
               : TIME_UNSET;
}

Time samples_stamp_at_starts(SeriesBuilder *samples, Time step)
{
    Time last = spacing_before(samples, samples->intervals.count - 1);
    for (size_t i = samples->intervals.count - 1; i > 0; i--)
        samples->intervals.items[i].end = samples->intervals.items[i - 1].end + step;
    return last;
}

/* Only half a step more makes a gap. */
static bool is_gap(Time spacing, Time step)
{
    return spacing > step + step / 2;
}

/* A gap is a stretch of missing rows and missing values. Returns how many lack rows. */
static size_t find_gaps(const SeriesBuilder *samples, Time step, Time last, Gaps *gaps)
{
    const Interval *items = samples->intervals.items;
    size_t count = samples->intervals.count, rowless = 0;
    Time start = 0, end = TIME_UNSET;
    for (size_t i = 0; i < count; i++) {
        Time next = i + 1 < count ? items[i + 1].end : items[i].end + last;
        bool missing = isnan(items[i].rate), late = is_gap(next - items[i].end, step);
        if (!missing && !late)
            continue;
        rowless += late;
        Time from = missing ? items[i].end : items[i].end + step;
        if (from != end) {
            gaps->count++;
            start = from;
        }
        end = next;
        gaps->total += end - from;
        if (end - start > gaps->longest) {
            gaps->longest = end - start;
            gaps->longest_at = start;
        }
    }
    return rowless;
}

static void hold_rates(SeriesBuilder *samples, Time last, Time per)
{
    Interval *items = samples->intervals.items;
    size_t count = samples->intervals.count;
    double rate = 0, per_s = to_seconds(per);
    for (size_t i = 0; i < count; i++) {
        if (!isnan(items[i].rate))
            rate = items[i].rate / per_s;
        items[i] = (Interval){i + 1 < count ? items[i + 1].end : items[i].end + last, rate};
    }
}

/* Works from the back, to make room for an idle interval in each of `rowless` gaps. */
static void spread_counts(SeriesBuilder *samples, Time step, Time last, size_t rowless)
{
    size_t count = samples->intervals.count, place = samples->intervals.count += rowless;
    array_reserve(&samples->intervals, place);
    Interval *items = samples->intervals.items;
    Time end = items[count - 1].end + last;
    for (size_t i = count; i-- > 0;) {
        Interval sample = items[i];
        if (is_gap(end - sample.end, step)) {
            items[--place] = (Interval){end, 0};
            end = sample.end + step;
        }
        items[--place] =
            (Interval){end, isnan(sample.rate) ? 0 : sample.rate / to_seconds(end - sample.end)};
        end = sample.end;
    }
}

static bool check_limits(const SeriesBuilder *builder, Error *error)
{
    double most_rate = 0;
    for (size_t i = 0; i < builder->intervals.count; i++)
        most_rate = greater(most_rate, builder->intervals.items[i].rate);
    return series_check_size((double)builder->intervals.count, to_seconds(builder_end(builder)),
                             error) &&
           series_check_rate(most_rate, error);
}

bool samples_to_series(SeriesBuilder *samples, Time step, Time last, Time per, Gaps *gaps,
                       Error *error)
{
    size_t rowless = find_gaps(samples, step, last, gaps);
    if (per)
        hold_rates(samples, last, per);
    else
        spread_counts(samples, step, last, rowless);
    return check_limits(samples, error);
}

bool samples_to_increases(SeriesBuilder *samples, Time shortest, Error *error)
{
    Interval *items = samples->intervals.items;
    size_t count = samples->intervals.count;
    double increase = 0, before = count ? items[0].rate : 0;
    samples->intervals.count = 0;
    for (size_t i = 1; i < count; i++) {
        Interval reading = items[i];
        increase +=
            reading.rate < before ? reading.rate : reading.rate - before; /* a fall is a reset */
        before = reading.rate;
        Time length = reading.end - builder_end(samples);
        bool goes_on = i + 1 < count && (length < shortest || items[i + 1].end == reading.end);
        if (goes_on || length == 0)
            continue;
        items[samples->intervals.count++] = (Interval){reading.end, increase / to_seconds(length)};
        increase = 0;
    }
    Series series = builder_series(samples);
    if (!check_limits(samples, error))
        return false;
    if (series.count > 1 &&
        series_length(&series, series.count - 1) < series_length(&series, series.count - 2))
        builder_mark_last_short(samples);
    return true;
}
