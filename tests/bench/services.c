/* What a study of a web service needs beside plain runs: users, the clairvoyant under a budget,
 * tuning, and a fit to a recorded run. */
#include "tests/bench/bench.h"

static const char wandering_day[] =
    "record: none\nevaluate: {duration: 1d}\n"
    "load: {sine: {mean: 3000, amplitude: 2000, period: 1d}, noise: {sd: 0.2, correlation: 1h}}\n"
    "control: {interval: 1m, slo: {latency: 250ms, percentile: 95, budget: 0.01}}\n";

static const char replicas[] = "profile: web, vms: {initial: 60, min: 2, max: 200}";

static void time_users(int users)
{
    const int requests = 10000000;
    Cost cost =
        bench_study(formatted("replications: 1\nrecord: none\nload: {constant: %d, unit: users}\n"
                              "cluster: {profile: web, vms: {initial: %d, max: 5000},\n"
                              "          clients: {think: {distribution: exponential, mean: 1s}}}\n"
                              "evaluate: {duration: %ds}\npolicies: {p: {model: static}}\n",
                              users, users / 25, requests / users));
    bench_report(formatted("%d users who think", users), requests / cost.customers,
                 "requests/customer", NULL, cost);
}

/* Few requests fall between two looks at the latencies. */
static void time_quiet_service(void)
{
    Cost cost = bench_study("replications: 1\nrecord: none\nload: {constant: 2}\n"
                            "cluster: {profile: web}\ncontrol: {slo: {latency: 250ms}}\n"
                            "evaluate: {duration: 10d}\npolicies: {p: {model: kpa}}\n");
    bench_report("kpa, 2 requests a second", 10 / cost.cpu_s, "days/s", NULL, cost);
}

static void time_clairvoyant(const char *name, const char *cluster)
{
    Cost cost = bench_study(
        formatted("replications: 2\n%scluster: {%s}\npolicies: {p: {model: clairvoyant}}\n",
                  wandering_day, cluster));
    bench_report(formatted("clairvoyant within a budget, %s", name), cost.cpu_s / 2, "s/day", NULL,
                 cost);
}

static void time_tuning(int runs)
{
    const char *study = write_file(
        "bench.yaml", formatted("replications: 4\n%scluster: {%s}\npolicies: {p: {model: hpa}}\n"
                                "tune: {runs: %d}\n",
                                wandering_day, replicas, runs));
    Cost cost = bench_command(
        (const char *const[]){PROGRAM, "tune", study, "-o", "bench.db", "-j1", NULL}, NULL);
    bench_report(formatted("tune hpa, %d runs of a day", runs), runs / cost.cpu_s, "runs/s", NULL,
                 cost);
}

/* A row every 15 s, and a resize for 65% of the CPUs every five minutes. */
static void time_calibration(int hours)
{
    Text table = {0};
    text_add(&table, "time,replicas,load,latency_ms,cpu_percent\n");
    double vms = 0;
    for (int row = 0; row < 240 * hours; row++) {
        double load = 1000 + 500 * sin(row / 130.0) + 20 * sin(row * row);
        vms = row % 20 ? vms : ceil(load * 0.02 / 0.65);
        double use = load * 0.02 / vms;
        text_printf(&table, "%d,%g,%.1f,%.2f,%.1f\n", 15 * row, vms, load,
                    22 + 20 * pow(use, 4) / (1.05 - use), 100 * use);
    }
    const char *path = write_file("series.csv", text_string(&table));
    text_free(&table);
    Cost cost = bench_command((const char *const[]){PROGRAM, "calibrate", "--replay", path, "-j1",
                                                    "--set=profile=web", "-o", "/dev/null", NULL},
                              NULL);
    bench_report(formatted("calibrate --replay, %d hours", hours), 240 * hours / cost.cpu_s,
                 "rows/s", NULL, cost);
}

void bench_services(void)
{
    time_users(100);
    time_users(100000);
    time_quiet_service();
    time_clairvoyant("2 to 200 replicas", replicas);
    time_clairvoyant("those that start cold",
                     formatted("%s, warm_up: {slowdown: 0.3, time: 1m}", replicas));
    time_tuning(60);
    time_tuning(600);
    time_calibration(2);
    time_calibration(20);
}
