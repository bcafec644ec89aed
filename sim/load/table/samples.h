/* From a table's rows, each a time and a value, to a series. The work is done in place, in the
 * intervals of a builder: until samples_to_series(), `end` is a row's time and `rate` its value,
 * which is NAN if it is missing. */
#pragma once

#include "sim/load/series.h"
#include "sim/load/table/trend.h"

/* If they are in order but for one spacing that is an hour less than the step, moves the later ones
 * an hour on. Returns the end of the hour that came twice, or TIME_NEVER. */
Time samples_undo_clock_change(SeriesBuilder *samples);

/* Moves them all, if none is before `from`. */
void samples_delay_if_from(SeriesBuilder *samples, Time from, Time delay);

void samples_drop_missing(SeriesBuilder *samples);

/* The longest time that divides all their times. */
Time samples_common_unit(const SeriesBuilder *samples);

/* Puts them in order of time, counted from the earliest, and returns that one's former time. */
Time samples_sort(SeriesBuilder *samples);

typedef struct {
    size_t count; /* of rows that had the time of another */
    bool differ;  /* in their values */
} Repeats;

/* Leaves one sample for each time, with the sum or else the mean of its values. */
Repeats samples_combine(SeriesBuilder *samples, bool sum);

/* What follows needs them in order. */

/* It stops at a fall that is no reset, which rules a counter out. */
Trend samples_trend(const SeriesBuilder *samples);

/* The usual time between two samples, of which there must be two or more. Counts are `sparse`:
 * they often have no row where there was no load. */
Time samples_step(const SeriesBuilder *samples, bool sparse);

typedef struct {
    size_t count;
    Time total, longest, longest_at;
} Gaps;

/* The step, if they are evenly spaced but for a last one that comes in under half of it, as when a
 * benchmark stamps each interval at its end. Otherwise TIME_UNSET. `given` is the user's step, or
 * TIME_UNSET. */
Time samples_step_before_short_end(const SeriesBuilder *samples, Time given);

/* Moves such stamps to the starts of their intervals, and returns the length of the last. */
Time samples_stamp_at_starts(SeriesBuilder *samples, Time step);

/* The values are rates for each `per`, or counts if that is 0. The last sample lasts `last`. */
bool samples_to_series(SeriesBuilder *samples, Time step, Time last, Time per, Gaps *gaps,
                       Error *error);

/* The values are the readings of a counter, none of them missing. Intervals are joined until they
 * last `shortest`. */
bool samples_to_increases(SeriesBuilder *samples, Time shortest, Error *error);
