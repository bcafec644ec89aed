/* All the author's experiments, once and on every core. */
#include "tests/bench/bench.h"

void bench_paper(void)
{
    setenv("TIRASIM", PROGRAM, true);
    Finished run =
        run_program((const char *const[]){source_path("experiments/paper/run.sh"), NULL}, NULL);
    bench_report(run.status == 0 ? "the author's experiments" : "the author's experiments (FAILED)",
                 run.wall_s, "s on all cores", "under 180 s on two cores, and 200 MB",
                 (Cost){NAN, run.cpu_s, run.wall_s, run.peak_mb});
}
