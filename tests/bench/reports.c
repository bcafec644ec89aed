/* Reading results back: comparisons, checks, figures and the page, on large databases. */
#include "tests/bench/bench.h"

#include <stdio.h>

#define TINY_RUNS                                                                                  \
    "load: {constant: 9000}\n"                                                                     \
    "evaluate: {duration: 10m}\n"                                                                  \
    "policies: {fixed: {model: static}, cpu: {model: threshold}}\n"

#define LOADS(count) "sweep: {load.constant: {from: 1000, to: 40000, count: " #count "}}\n"

#define time_command(name, goal, ...)                                                              \
    time_words(name, goal, (const char *const[]){PROGRAM, __VA_ARGS__, NULL})

static void time_words(const char *name, const char *goal, const char *const *words)
{
    Cost cost = bench_command(words, NULL);
    bench_report(name, cost.customers / 1e6, "million customers", goal, cost);
}

void bench_reports(void)
{
    const char *database = run_study(TINY_RUNS "replications: 1000\n" LOADS(500));
    time_command("compare, a million runs in 1,000 rows", "under 5 s", "compare", database);
    time_command("check --against, a million runs", NULL, "check", database, "--against", database);
    remove(database);

    database = run_study(TINY_RUNS "replications: 10\n" LOADS(5000));
    time_command("report, 100,000 runs", NULL, "report", database, "-o", "bench.html");

    database = run_study("replications: 1\nscenario: {name: ReadLoad}\nevaluate: {steps: 105120}\n"
                         "policies: {small: {model: static, vms: 4}, large: {model: static}}\n");
    time_command("plot timeline, 2 x 105,120 steps", NULL, "plot", database, "timeline", "-o",
                 "bench.svg");

    /* Last, since holding this much output would count in the memory of what follows. */
    database = run_study(TINY_RUNS "replications: 1\n" LOADS(500000));
    time_command("compare, a million runs in a million rows", "under 5 s", "compare", database);
    time_command("the same as CSV", NULL, "compare", database, "--format", "csv");
    remove(database);
}
