#include "sim/load/series.h"

size_t series_find(const Series *series, Time time, size_t guess)
{
    for (size_t index = guess; index < guess + 2 && index < series->count; index++)
        if (series_start(series, index) <= time && time < series->intervals[index].end)
            return index;
    size_t low = 0, high = series->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (series->intervals[middle].end <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

double series_peak(const Series *series, size_t first, size_t last)
{
    double peak = 0;
    for (size_t i = first; i < last; i++)
        if (series->intervals[i].rate > peak && !(series->details && series->details[i].is_tail))
            peak = series->intervals[i].rate;
    return peak;
}

Series draft_series(const SeriesDraft *draft)
{
    return (Series){draft->intervals.items, draft->details.items, draft->intervals.count};
}

Time draft_end(const SeriesDraft *draft)
{
    return draft->intervals.count ? draft->intervals.items[draft->intervals.count - 1].end : 0;
}

void draft_free(SeriesDraft *draft)
{
    array_free(&draft->intervals);
    array_free(&draft->details);
}

bool series_check_rate(double rate, Error *error)
{
    return rate <= MOST_RATE ||
           fail(error, "a rate of %g ops/s is above the limit of %g", rate, MOST_RATE);
}

bool series_check_size(double intervals, double length_s, Error *error)
{
    if (!(length_s < to_seconds(TIME_LIMIT)))
        return fail(error, "the load lasts longer than the limit of 50 years");
    return intervals <= SERIES_MOST_INTERVALS ||
           fail(error, "the load has more than the limit of %d intervals", SERIES_MOST_INTERVALS);
}

bool draft_add(SeriesDraft *draft, Time length, double rate, Detail detail, Error *error)
{
    Time end = draft_end(draft) + length;
    if (!series_check_size((double)draft->intervals.count + 1, to_seconds(end), error) ||
        !series_check_rate(rate, error))
        return false;
    array_push(&draft->intervals, (Interval){end, rate});
    array_push(&draft->details, detail);
    return true;
}

/* One of the series that are being added up, at the time that the sum has reached. */
typedef struct {
    const Series *series;
    Time offset;
    size_t index;
} Addend;

typedef struct {
    Time until;
    double rate;
    double mixed_rate, read_rate; /* of the addends whose mix is known */
    bool is_tail;
} Total;

static void total_add(Total *total, Addend *addend, Time now)
{
    const Series *series = addend->series;
    if (now < addend->offset) {
        total->until = time_min(total->until, addend->offset);
        return;
    }
    size_t index = addend->index = series_find(series, now - addend->offset, addend->index);
    if (index == series->count)
        return;
    double rate = series->intervals[index].rate;
    total->until = time_min(total->until, addend->offset + series->intervals[index].end);
    total->rate += rate;
    total->is_tail |= series->details && series->details[index].is_tail;
    if (!isnan(series_read_fraction(series, index))) {
        total->mixed_rate += rate;
        total->read_rate += rate * series_read_fraction(series, index);
    }
}

bool draft_merge(SeriesDraft *sum, const Series *part, Time offset, Error *error)
{
    Series earlier = draft_series(sum);
    Addend addends[] = {{&earlier}, {part, offset}};
    SeriesDraft merged = {0};
    bool ok = true;
    while (ok) {
        Time now = draft_end(&merged);
        Total total = {TIME_NEVER};
        for (size_t i = 0; i < COUNT_OF(addends); i++)
            total_add(&total, &addends[i], now);
        if (total.until == TIME_NEVER)
            break;
        double read_fraction = total.mixed_rate > 0 ? total.read_rate / total.mixed_rate : NAN;
        ok = draft_add(&merged, total.until - now, total.rate,
                       (Detail){read_fraction, total.is_tail}, error);
    }
    draft_free(sum);
    *sum = merged;
    return ok;
}
