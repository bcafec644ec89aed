/* Each baseline and the planner, with its defaults. The figures include the cluster and the
 * monitoring that the policy needs; `static` shows what the rest costs. */
#include "tests/bench/bench.h"

enum { REPLICATIONS = 4 };

typedef struct {
    const char *name, *world;
    int days;
} Site;

static const Site small = {"4 to 15 VMs",
                           "load: {sine: {mean: 24000, amplitude: 12000, period: 1d}}", 60};
static const Site large = {
    "up to 1,000 VMs",
    "load: {sine: {mean: 1500000, amplitude: 700000, period: 1d}}\n"
    "cluster: {profile: ideal, cpus: 1, service: 0.35ms, boot: 2m, vms: {initial: 300, max: 1000}}",
    3};

static void time_on_cluster(const char *model, const Site *site)
{
    Cost cost =
        bench_study(formatted("replications: 1\nrecord: none\n%s\nevaluate: {duration: %dd}\n"
                              "policies: {p: {model: %s}}\n",
                              site->world, site->days, model));
    bench_report(formatted("%s, %s", model, site->name), site->days / cost.cpu_s, "days/s", NULL,
                 cost);
}

/* The load needs from a tenth to three fifths of the largest size. */
static void time_planning(const char *model, int sizes, const char *goal)
{
    Cost cost = bench_study(formatted(
        "replications: 1\nrecord: none\nload: {sine: {mean: %.0f, amplitude: %.0f, period: 1d}}\n"
        "cluster: {profile: ideal, fidelity: fluid, service: {distribution: exponential, mean: "
        "20ms}, boot: 45s, vms: {initial: %d, max: %d}}\n"
        "control: {interval: 1m, reward: -number_of_VMs - 0.2 * total_latency}\n"
        "train: {duration: 4d}\nevaluate: {duration: 3d}\npolicies: {p: {model: %s}}\n",
        17.5 * sizes, 12.5 * sizes, sizes / 20, sizes, model));
    bench_report(formatted("%s, a week among %d sizes", model, sizes), cost.customers / 1e6,
                 "million customers", goal, cost);
}

static void time_in_scenario(const char *scenario, int steps, const char *goal)
{
    Cost cost = bench_study(formatted("replications: %d\nrecord: none\nscenario: {name: %s}\n"
                                      "train: {steps: %d}\nevaluate: {steps: 2000}\n"
                                      "policies: {p: {model: planner}}\n",
                                      REPLICATIONS, scenario, steps));
    bench_report(formatted("planner, %s, %d steps of training", scenario, steps),
                 cost.cpu_s / REPLICATIONS, "s/replication", goal, cost);
}

void bench_policies(void)
{
    static const char *const models[] = {"static",       "threshold", "hpa",   "target_tracking",
                                         "step_scaling", "autopilot", "react", "holt_winters",
                                         "pi",           "planner"};
    for (size_t i = 0; i < COUNT_OF(models); i++)
        time_on_cluster(models[i], &small);
    time_on_cluster("hpa", &large);
    time_on_cluster("planner", &large);
    time_planning("planner", 200, "at most 5");
    time_planning("planner", 2000, NULL);
    time_planning("clairvoyant", 200, "at most 5");
    time_planning("clairvoyant", 2000, NULL);
    time_in_scenario("ReadLoad", 5000, "under 0.5");
    time_in_scenario("Complex", 5000, "under 0.5");
    time_in_scenario("Complex", 50000, NULL);
}
