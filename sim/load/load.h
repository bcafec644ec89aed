/* The offered load over time: a trace or a generator, as a function that is constant in pieces. */
#pragma once

#include "base/settings.h"
#include "sim/core/traffic.h"

/* Immutable once read, so runs on all threads share it. */
typedef struct Load Load;

/* A study's `load` block, into a `const Load *`. */
extern const SettingType setting_load;

/* TIME_NEVER if it is endless or repeats. */
Time load_length(const Load *load);

KeyPopularity load_key_popularity(const Load *load);

typedef struct {
    Demand demand;
    Time until; /* after the time asked for; TIME_NEVER if the demand holds for ever */
} LoadPiece;

/* The demand at `time`, counted from the start of the load. `cursor` starts at 0 and belongs to
 * the caller: with it, a walk forwards costs constant time for each piece. */
LoadPiece load_at(const Load *load, Time time, size_t *cursor);

/* The highest rate, in operations per second. */
double load_peak(const Load *load);

/* One pass through a load, after cutting and rescaling. NAN where a figure does not apply. */
typedef struct {
    const char *source; /* what it was read from, in words */
    double intervals, duration_s, total_ops;
    double read_fraction; /* NAN if nothing states it; the load is then all reads */
} LoadSummary;

LoadSummary load_summarise(const Load *load);
