/* What running a study costs beyond its runs. These figures are in wall time, so they need an idle
 * machine with at least two cores. */
#include "tests/bench/bench.h"

#include <stdio.h>

#define TINY_RUNS                                                                                  \
    "record: none\n"                                                                               \
    "load: {constant: 9000}\n"                                                                     \
    "evaluate: {duration: 10m}\n"                                                                  \
    "policies: {cpu: {model: threshold}}\n"

#define GRID(loads, thresholds)                                                                    \
    "replications: 1\n"                                                                            \
    "sweep:\n"                                                                                     \
    "  load.constant: {from: 1000, to: 20000, count: " #loads "}\n"                                \
    "  policies.cpu.above: {from: 70, to: 90, count: " #thresholds "}\n"

/* These take too long to repeat. */
static Cost run_once(const char *study)
{
    remove("bench.db");
    Finished run = tirasim("run", write_file("bench.yaml", study), "-o", "bench.db", "-j2");
    output_of(run);
    return (Cost){NAN, run.cpu_s, run.wall_s, run.peak_mb};
}

static void time_a_million(const char *name, const char *study)
{
    Cost cost = run_once(study);
    bench_report(name, 1e6 / cost.wall_s, "runs/s", "20000 or more, under 200 MB", cost);
}

static void time_threads(void)
{
    const char *study =
        write_file("threads.yaml", "replications: 400\n"
                                   "load: {sine: {mean: 27000, amplitude: 12000, period: 1d}}\n"
                                   "evaluate: {duration: 3d}\n"
                                   "policies: {cpu: {model: threshold}}\n");
    Cost costs[2];
    for (int i = 0; i < 2; i++)
        costs[i] = bench_command(
            (const char *const[]){PROGRAM, "run", study, "-o", "bench.db", i ? "-j2" : "-j1", NULL},
            NULL);
    bench_report("two threads", costs[0].wall_s / costs[1].wall_s, "x one thread", "1.8 or more",
                 costs[1]);
}

static void time_nothing_to_do(void)
{
    const char *study = write_file("done.yaml", TINY_RUNS GRID(100, 100));
    output_of(tirasim("run", study));
    Cost cost = bench_command((const char *const[]){PROGRAM, "run", study, NULL}, NULL);
    bench_report("10,000 points that are already stored", cost.wall_s, "s", "under 1", cost);
}

void bench_studies(void)
{
    time_threads();
    time_nothing_to_do();
    time_a_million("a million tiny runs, as replications", TINY_RUNS "replications: 1000000\n");
    time_a_million("a million tiny runs, as points", TINY_RUNS GRID(1000, 1000));
}
