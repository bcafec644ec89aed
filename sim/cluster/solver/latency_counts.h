/* The times that simulated requests spend at their workers, counted in bins. */
#pragma once

#include "sim/cluster/solver/latency_bins.h"
#include "sim/core/traffic.h"

enum { LATENCY_BITS = 7, LATENCY_BINS = OCTAVES << LATENCY_BITS, COUNTERS = 4 };

typedef struct {
    /* In overload nearly all latencies are alike, so requests that are counted in quick succession
     * take a bin's counters in turn, and need not wait for one another. */
    uint64_t *counters; /* free it */
    int per_bin;        /* COUNTERS, or 1 */
    double total;       /* of the counters, which their user keeps up to date */
    Histogram reported; /* private */
} LatencyCounts;

LatencyCounts latency_counts_new(int per_bin);
void latency_counts_clear(LatencyCounts *counts);

/* `to` has one counter for each bin. */
void latency_counts_copy(LatencyCounts *to, const LatencyCounts *from);

/* Where each bin has COUNTERS. */
static inline int32_t latency_counter(double sojourn_s, int32_t turn)
{
    return latency_bin((float)sojourn_s, LATENCY_BITS) * COUNTERS + (turn & (COUNTERS - 1));
}

/* Fills an empty histogram with the requests that were counted since the last report. */
void latency_counts_report(LatencyCounts *counts, double base_latency_s, Histogram *latencies);

/* NAN if there are none. */
double latency_counts_quantile_s(const LatencyCounts *counts, double share);

/* 0 if there are none. */
double latency_counts_slower_share(const LatencyCounts *counts, double sojourn_s);
