/* The requests in one bin are taken to be spread evenly over it. */
#include "sim/cluster/solver/latency_counts.h"

#include "base/extremes.h"
#include "base/memory.h"
#include "sim/cluster/solver/solver.h"

LatencyCounts latency_counts_new(int per_bin)
{
    return (LatencyCounts){NEW_ARRAY(uint64_t, (size_t)LATENCY_BINS * per_bin), per_bin};
}

void latency_counts_clear(LatencyCounts *counts)
{
    memset(counts->counters, 0, sizeof *counts->counters * LATENCY_BINS * counts->per_bin);
    *counts = (LatencyCounts){counts->counters, counts->per_bin};
}

/* From the bin `first` up to, but without, `end`. Sums side by side become vector additions. */
static uint64_t count_between(const LatencyCounts *counts, int first, int end)
{
    enum { SUMS = 8 };
    uint64_t sums[SUMS] = {0}, count = 0;
    int at = first * counts->per_bin, stop = end * counts->per_bin;
    for (; at + SUMS <= stop; at += SUMS)
#pragma GCC unroll 8
        for (int i = 0; i < SUMS; i++)
            sums[i] += counts->counters[at + i];
    for (; at < stop; at++)
        count += counts->counters[at];
    for (int i = 0; i < SUMS; i++)
        count += sums[i];
    return count;
}

static uint64_t count_in(const LatencyCounts *counts, int bin)
{
    return count_between(counts, bin, bin + 1);
}

void latency_counts_copy(LatencyCounts *to, const LatencyCounts *from)
{
    for (int bin = 0; bin < LATENCY_BINS; bin++)
        to->counters[bin] = count_in(from, bin);
    to->total = from->total;
    to->reported = from->reported;
}

static void count_slower(const LatencyCounts *counts, double base_latency_s, Histogram *latencies)
{
    latencies->count = counts->total;
    uint64_t below = 0;
    int bin = 0;
    for (size_t i = 0; i < latencies->bound_count; i++) {
        double bound_s = greater(0, latencies->bounds_s[i] - base_latency_s);
        int first = bin;
        bin = latency_bin((float)bound_s, LATENCY_BITS);
        below += count_between(counts, first, bin);
        double from_s = latency_bin_start_s(bin, LATENCY_BITS);
        double part = (bound_s - from_s) / (latency_bin_start_s(bin + 1, LATENCY_BITS) - from_s);
        latencies->slower[i] = counts->total - (double)below -
                               greater(0, lesser(part, 1)) * (double)count_in(counts, bin);
    }
}

void latency_counts_report(LatencyCounts *counts, double base_latency_s, Histogram *latencies)
{
    count_slower(counts, base_latency_s, latencies);
    solver_take_new_latencies(latencies, &counts->reported);
}

double latency_counts_slower_share(const LatencyCounts *counts, double sojourn_s)
{
    Histogram latencies = {&sojourn_s, 1};
    count_slower(counts, 0, &latencies);
    return latencies.count > 0 ? latencies.slower[0] / latencies.count : 0;
}

double latency_counts_quantile_s(const LatencyCounts *counts, double share)
{
    double rank = share * counts->total;
    uint64_t below = 0;
    const int octave = 1 << LATENCY_BITS;
    int bin = 0;
    for (; bin < LATENCY_BINS; bin += octave) { /* passes over whole octaves first */
        uint64_t count = count_between(counts, bin, bin + octave);
        if (count && (double)(below + count) >= rank)
            break;
        below += count;
    }
    for (; bin < LATENCY_BINS; bin++) {
        uint64_t count = count_in(counts, bin);
        if (count && (double)(below + count) >= rank) {
            double from_s = latency_bin_start_s(bin, LATENCY_BITS);
            double to_s = latency_bin_start_s(bin + 1, LATENCY_BITS);
            return from_s + (to_s - from_s) * (rank - (double)below) / (double)count;
        }
        below += count;
    }
    return NAN;
}
