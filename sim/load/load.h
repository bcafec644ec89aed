/* The offered load over time: a trace or a generator, as a function that is constant in pieces. */
#pragma once

#include "base/settings.h"
#include "sim/core/random.h"
#include "sim/core/traffic.h"

enum { MOST_STRETCHES = 1000000 };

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

/* The highest rate, in operations per second, before noise and bursts. */
double load_peak(const Load *load);

bool load_is_trace(const Load *load);

/* Whether its rates, and so its peak, are numbers of users in a closed loop. */
bool load_is_users(const Load *load);

/* Over the whole load. NAN if nothing states it; the load is then all reads. */
double load_read_fraction(const Load *load);

/* One pass through a load, after cutting and rescaling. NAN where a figure does not apply. */
typedef struct {
    const char *source; /* what it was read from, in words */
    double intervals, duration_s, total_ops;
} LoadSummary;

LoadSummary load_summarise(const Load *load);

/* Some time of a load, counted from its start. */
typedef struct {
    const Load *load;
    Time from, to;
} LoadSpan;

typedef enum { SPANS_APART, SPANS_OVERLAP, SPANS_COINCIDE } SpanOverlap;

/* How far they replay the same part of one trace or generator, however it is scaled. */
SpanOverlap load_spans_overlap(LoadSpan first, LoadSpan second);

/* What differs between replications. */

/* They follow one another from the start of the load, and what is left over is none. */
typedef struct {
    Time length;
    int count;  /* 0 without `stretch` */
    Time cycle; /* after which the load repeats, or 0 */
} Stretches;

Stretches load_stretches(const Load *load);

/* Whether it has noise or bursts. They are no part of it until load_draw(). */
bool load_has_chance(const Load *load);

/* By how much they multiply it on average; an upper bound if bursts differ in their factors. */
double load_mean_factor(const Load *load);

/* Whether drawing them for so long a time is within the limits. */
bool load_check_draw(const Load *load, Time length, Error *error);

/* The times for which they are drawn. The draws go outwards from `anchor`, so what a run meets
 * after it depends neither on `from` nor on `to`. */
typedef struct {
    Time from, anchor, to;
} DrawnSpan;

/* The load as one replication meets it, with no chance left. */
const Load *load_draw(const Load *load, Seed seed, DrawnSpan span, Arena *arena);
