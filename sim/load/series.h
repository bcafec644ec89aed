/* A rate that is constant in intervals, which follow one another from time 0. */
#pragma once

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

enum { SERIES_MOST_INTERVALS = 200000000 };

#define MOST_RATE 1e15 /* operations per second; before `peak` rescales it, any unit will do */

typedef struct {
    Time end;
    double rate; /* operations per second */
} Interval;

/* What a log knows of an interval besides its rate. */
typedef struct {
    double read_fraction; /* NAN if unknown */
    uint64_t is_tail;     /* the last of a run: too short to count as the peak */
} Detail;

typedef struct {
    const Interval *intervals;
    const Detail *details; /* one for each interval, or NULL */
    size_t count;
} Series;

static inline Time series_start(const Series *series, size_t index)
{
    return index ? series->intervals[index - 1].end : 0;
}

static inline double series_read_fraction(const Series *series, size_t index)
{
    return series->details ? series->details[index].read_fraction : NAN;
}

/* The interval that holds `time`, or `count` after the end. Quick if it is at or after `guess`. */
size_t series_find(const Series *series, Time time, size_t guess);

/* The highest rate of the intervals from `first` up to `last`, tails left out. */
double series_peak(const Series *series, size_t first, size_t last);

/* A series being built. Empty when zeroed. */
typedef struct {
    ARRAY(Interval) intervals;
    ARRAY(Detail) details; /* none, or one for each interval */
} SeriesDraft;

Series draft_series(const SeriesDraft *draft);
Time draft_end(const SeriesDraft *draft);
void draft_free(SeriesDraft *draft);

/* Appends an interval of a positive length, unless that passes a limit. */
bool draft_add(SeriesDraft *draft, Time length, double rate, Detail detail, Error *error);

/* Adds the load of `part`, delayed by `offset`, to `sum`. */
bool draft_merge(SeriesDraft *sum, const Series *part, Time offset, Error *error);

/* Whether a series is within the limits. */
bool series_check_rate(double rate, Error *error);
bool series_check_size(double intervals, double length_s, Error *error);
