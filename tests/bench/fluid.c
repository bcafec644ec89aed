/* Fluid fidelity: thirty days of a daily cycle, watched through Ganglia every minute. */
#include "tests/bench/bench.h"

static void time_month(const char *name, const char *cluster, double mean_rate, const char *goal)
{
    Cost cost = bench_study(formatted(
        "replications: 1\nrecord: none\n"
        "load: {sine: {mean: %.0f, amplitude: %.0f, period: 1d}}\ncluster: {%s}\n"
        "control: {interval: 1m}\nevaluate: {duration: 30d}\n"
        "policies: {cpu: {model: threshold, metric: '%%_CPU_usage', above: 80, below: 50}}\n",
        mean_rate, mean_rate * 4 / 9, cluster));
    bench_report(formatted("fluid month: %s", name), cost.customers / 1e6, "million customers",
                 goal, cost);
}

void bench_fluid(void)
{
    time_month("hbase", "vms: {initial: 10}", 27000, "at most 3");
    time_month("hbase, open loop", "vms: {initial: 10}, clients: {threads: 0}", 27000, NULL);
    time_month("hbase, faults", "vms: {initial: 10}, faults: {crash_every: 1d, slow_every: 1d}",
               27000, NULL);
    time_month("10 VMs of 64 CPUs", "profile: ideal, cpus: 64, vms: {initial: 10}", 450000, NULL);
    time_month("1000 VMs", "profile: ideal, vms: {initial: 1000, max: 2000}", 700000, NULL);
}
