/* Fluid fidelity: thirty days of a daily cycle, under a threshold on Ganglia's readings, and
 * under HPA on scraped counters. */
#include "tests/bench/bench.h"

/* `reward` may name further metrics, which the monitor must then gather. */
static void time_month_of(const char *name, const char *cluster, double mean_rate,
                          const char *reward, const char *goal)
{
    Cost cost = bench_study(formatted(
        "replications: 1\nrecord: none\n"
        "load: {sine: {mean: %.0f, amplitude: %.0f, period: 1d}}\ncluster: {%s}\n"
        "control: {interval: 1m%s}\nevaluate: {duration: 30d}\n"
        "policies: {cpu: {model: threshold, metric: '%%_CPU_usage', above: 80, below: 50}}\n",
        mean_rate, mean_rate * 4 / 9, cluster, reward ? formatted(", reward: %s", reward) : ""));
    bench_report(formatted("fluid month: %s", name), cost.customers / 1e6, "million customers",
                 goal, cost);
}

static void time_month(const char *name, const char *cluster, double mean_rate, const char *goal)
{
    time_month_of(name, cluster, mean_rate, NULL, goal);
}

/* HPA takes a step every 15 s. One pod serves 35 requests a second at its target. */
static void time_pods(int pods, const char *cluster, const char *goal)
{
    Cost cost = bench_study(
        formatted("replications: 1\nrecord: none\n"
                  "load: {sine: {mean: %d, amplitude: %d, period: 1d}}\n"
                  "cluster: {profile: web, fidelity: fluid, vms: {initial: %d, max: %d}, %s}\n"
                  "control: {interval: 1m}\nevaluate: {duration: 30d}\n"
                  "policies: {hpa: {model: hpa, target: 70}}\n",
                  35 * pods, 20 * pods, pods / 2, 5 * pods / 2, cluster));
    bench_report(formatted("fluid month: %d pods, %s", pods, cluster), cost.customers / 1e6,
                 "million customers", goal, cost);
}

void bench_fluid(void)
{
    time_month("hbase", "vms: {initial: 10}", 27000, "at most 3");
    time_month("hbase, open loop", "vms: {initial: 10}, clients: {threads: 0}", 27000, NULL);
    time_month("hbase, faults", "vms: {initial: 10}, faults: {crash_every: 1d, slow_every: 1d}",
               27000, NULL);
    time_month_of("hbase, seven groups of metrics", "vms: {initial: 10}", 27000,
                  "load_one + proc_run + mem_free + bytes_in + disk_free + io_reqs", NULL);
    time_month("10 VMs of 64 CPUs", "profile: ideal, cpus: 64, vms: {initial: 10}", 450000, NULL);
    time_month("1000 VMs", "profile: ideal, vms: {initial: 1000, max: 2000}", 700000, "at most 25");
    time_pods(10, "routing: least_connections", NULL);
    time_pods(200, "routing: least_connections", "at most 5");
    time_pods(1000, "routing: least_connections", NULL);
    time_pods(1000, "routing: round_robin", NULL);
    time_pods(1000, "routing: two_choices", NULL);
    time_pods(1000, "speed_spread: 0.1", NULL);
}
