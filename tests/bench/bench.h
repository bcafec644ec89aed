/* The benchmark times the built program beside the yardstick, a textbook M/M/1 simulation, so that
 * its figures are ratios that carry from one machine to another. */
#pragma once

#include "tests/support/support.h"

typedef struct {
    double customers; /* that the yardstick simulates in the same CPU time */
    double cpu_s, wall_s, peak_mb;
} Cost;

/* The median of three runs of a command, each beside a run of the yardstick. The file "bench.db"
 * is removed before each. `words` ends in NULL, and `input` may be NULL. */
Cost bench_command(const char *const *words, const char *input);

/* The same for `tirasim run` on one thread. */
Cost bench_study(const char *study);

/* Prints a row. `goal` may be NULL. */
void bench_report(const char *name, double figure, const char *unit, const char *goal, Cost cost);

/* Each suite is a file that defines `void bench_NAME(void)`. A program's peak memory starts from
 * the benchmark's own, which grows with each case, so the suite with most cases comes last. */
/* clang-format off */
#define BENCH_SUITES(X) \
    X(fluid) \
    X(engines) \
    X(paper) \
    X(policies) \
    X(yarn) \
    X(studies) \
    X(services) \
    X(reports) \
    X(traces) \
    X(decide) \
    X(learning) \
    X(requests)
/* clang-format on */

#define BENCH_DECLARE(name) void bench_##name(void);
BENCH_SUITES(BENCH_DECLARE)
