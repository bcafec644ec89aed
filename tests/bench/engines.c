/* The Tiramola engines: against the original ones, and in every configuration at two lengths. */
#include "tests/bench/bench.h"

static const char *model(const char *name, const char *keys)
{
    return formatted("file: '%s', %s",
                     source_path(formatted("experiments/paper/models/%s.yaml", name)), keys);
}

static Cost cost_of(const char *world, int replications, const char *policy)
{
    return bench_study(formatted("{replications: %d, record: none, %s, policies: {p: {%s}}}",
                                 replications, world, policy));
}

/* `original` is one replication of the Python engines, in millions of yardstick customers. */
static void against_original(const char *name, double original, const char *scenario,
                             const char *policy)
{
    enum { REPLICATIONS = 100 };
    Cost cost =
        cost_of(formatted("scenario: %s, train: {steps: 5000}, evaluate: {steps: 2000}", scenario),
                REPLICATIONS, policy);
    bench_report(name, original * 1e6 * REPLICATIONS / cost.customers, "times the original",
                 "at least 3000", cost);
}

/* Shorter runs are repeated to make as many steps, so the figures show how the cost grows. */
static void at_lengths(const char *name, const char *world, const char *policy, int shortest,
                       int longest)
{
    for (int steps = shortest; steps <= longest; steps *= 10) {
        const char *phases =
            formatted("train: {steps: %d}, evaluate: {steps: %d}", steps / 5 * 4, steps / 5);
        Cost cost = cost_of(formatted("%s, %s", world, phases), longest / steps, policy);
        bench_report(formatted("%s, %d steps", name, steps), cost.customers / longest,
                     "customers a step", NULL, cost);
    }
}

static void in_scenario(const char *name, const char *policy)
{
    at_lengths(name, "scenario: ReadLoad", policy, 5000, 50000);
}

static const char *const tests[][2] = {{"Student", "student_ttest"},
                                       {"Welch", "welch_ttest"},
                                       {"U", "mann_whitney_utest"},
                                       {"KS", "kolmogorov_smirnov"}};

static const char *const criteria[] = {"mid_point", "any_point", "median_point", "max_point",
                                       "q-value_difference"};

static void time_trees(void)
{
    for (size_t test = 0; test < COUNT_OF(tests); test++) {
        const char *key = formatted("stat_test: %s", tests[test][1]);
        in_scenario(formatted("Q-DT, %s", tests[test][0]), model("q-dt", key));
        for (size_t i = 0; i < COUNT_OF(criteria); i++)
            in_scenario(formatted("MDP-DT, %s, %s", criteria[i], tests[test][0]),
                        model("mdp-dt", formatted("%s, criterion: %s", key, criteria[i])));
    }
    in_scenario("MDP-DT, info_gain", model("mdp-dt", "criterion: info_gain"));
}

/* 20 sizes by 5 shares of reads by `loads` bins. */
static const char *grid(int loads)
{
    const char *limits = "0";
    for (int i = 1; i <= loads; i++)
        limits = formatted("%s, %g", limits, 100.0 * i / loads);
    return formatted(
        "actions: {no_op: [0], add_VMs: [1], remove_VMs: [1]}, discount: 0.5, initial_qvalues: 0, "
        "parameters: {number_of_VMs: {values: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, "
        "16, 17, 18, 19, 20]}, "
        "'%%_read_load': {limits: [0.5, 0.6, 0.7, 0.8, 0.9, 1]}, total_load: {limits: [%s]}}",
        limits);
}

static void time_updates(void)
{
    static const char *const algorithms[] = {"no_update", "single_update", "prioritized_sweeping",
                                             "value_iteration"};
    static const char contexts[] = "model: MDP-CD, max_optional_parameters: 1, training_window: "
                                   "10, reward_importance: 1, quality_rate: 0.1, "
                                   "optional_parameters: {RAM_size: {values: [1024, 2048]}}";
    const char *small = grid(5), *large = grid(1000);
    for (size_t i = 0; i < COUNT_OF(algorithms); i++) {
        const char *key = formatted("update_algorithm: %s", algorithms[i]);
        in_scenario(formatted("MDP-DT, %s", algorithms[i]), model("mdp-dt", key));
        in_scenario(formatted("MDP, %s", algorithms[i]),
                    formatted("model: MDP, %s, %s", small, key));
        in_scenario(formatted("MDP-CD, %s", algorithms[i]),
                    formatted("%s, %s, %s", contexts, small, key));
        /* Value iteration at each step rewrites every state, so it gets a short run. */
        bool iterates = same_text(algorithms[i], "value_iteration");
        at_lengths(formatted("MDP, 100k states, %s", algorithms[i]), "scenario: ReadLoad",
                   formatted("model: MDP, %s, %s", large, key), iterates ? 500 : 5000,
                   iterates ? 500 : 50000);
    }
    in_scenario("Q-learning", formatted("model: Q-learning, learning_rate: 0.5, %s", small));
    in_scenario("Q-learning, 100k states",
                formatted("model: Q-learning, learning_rate: 0.5, %s", large));
}

/* Under a constant load, leaves grow large and seldom split. */
static void time_steady_cluster(const char *criterion, size_t test)
{
    const char *keys = formatted(
        "criterion: %s, stat_test: %s, parameters: [number_of_VMs, next_load, total_latency]",
        criterion, tests[test][1]);
    at_lengths(formatted("MDP-DT, steady cluster, %s, %s", criterion, tests[test][0]),
               "load: {constant: 20000}", model("mdp-dt", keys), 5000, 50000);
}

void bench_engines(void)
{
    against_original("complex_5k/mid", 79, "Complex", model("mdp-dt-55", ""));
    against_original("complex_5k/any", 297, "Complex", model("mdp-dt-55", "criterion: any_point"));
    against_original("complex_5k/mdp_big", 620, "Complex", model("mdp-big", "epsilon: 0.7"));
    against_original("discount/qdt5", 31, "{name: ReadLoad, clock_offset: 0}", model("q-dt", ""));
    time_trees();
    time_updates();
    for (size_t test = 1; test < COUNT_OF(tests); test++)
        for (size_t i = 0; i < COUNT_OF(criteria); i++)
            time_steady_cluster(criteria[i], test);
}
