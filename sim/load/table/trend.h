/* Whether numbers, taken in order of time, look like the readings of a cumulative counter. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

/* Empty when zeroed. */
typedef struct {
    size_t count, rises, falls;
    size_t resets, leaps; /* falls to under half, and rises to over twice */
    double last;
} Trend;

static inline void trend_add(Trend *trend, double number)
{
    if (isnan(number))
        return;
    if (trend->count++) {
        trend->rises += number > trend->last;
        trend->falls += number < trend->last;
        trend->resets += number < trend->last / 2;
        trend->leaps += trend->last < number / 2;
    }
    trend->last = number;
}

static inline bool trend_looks_cumulative(const Trend *trend)
{
    size_t steps = trend->count - 1;
    return trend->count >= 10 && 3 * trend->rises >= steps && 10 * trend->falls <= steps &&
           trend->resets == trend->falls;
}

/* As a counter may be that stands idle for most of the time. */
static inline bool trend_hardly_falls(const Trend *trend)
{
    return trend_looks_cumulative(trend) ||
           (trend->rises >= 10 && 10 * trend->falls <= trend->rises &&
            trend->resets == trend->falls);
}

/* For rows that may have the newest first. */
static inline bool trend_hardly_falls_either_way(const Trend *trend)
{
    Trend reversed = {trend->count, trend->falls, trend->rises, trend->leaps, trend->resets};
    return trend_hardly_falls(trend) || trend_hardly_falls(&reversed);
}
