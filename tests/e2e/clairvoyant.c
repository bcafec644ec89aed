/* The clairvoyant, through `tirasim run`. */
#include "sim/core/random.h"
#include "tests/support/support.h"

#define IDEAL                                                                                      \
    "replications: 1\n"                                                                            \
    "cluster: {profile: ideal, vms: {initial: 2, min: 1, max: 8}, cpus: 1, boot: 150s,\n"          \
    "          service: {distribution: exponential, mean: 1ms}, clients: {timeout: 1s}}\n"

#define SEER "policies: {seer: {model: clairvoyant}}\n"

static double result(const char *database, const char *policy, const char *column)
{
    return query_number(
        database, formatted("SELECT avg(%s) FROM results WHERE policy = '%s'", column, policy));
}

/* The optimum and the best fixed size were found independently of this program. */
static void scenarios_have_their_known_bounds(void **state)
{
    static const struct {
        const char *name;
        int clock_offset, best_size;
        double optimum, best_fixed;
    } cases[] = {
        {"ReadLoad", 1, 8, 55572.58, 28310.96},
        {"ReadLoad", 0, 8, 55567.94, 28302.15},
        {"Complex", 1, 11, 65869.37, 40905.14},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *database = run_study(
            formatted("replications: 1\nscenario: {name: %s, clock_offset: %d}\n"
                      "train: {steps: 5000}\nevaluate: {steps: 2000}\n"
                      "policies: {seer: {model: clairvoyant}, fixed: {model: static, vms: %d}}",
                      cases[i].name, cases[i].clock_offset, cases[i].best_size));
        assert_near(result(database, "seer", "reward"), cases[i].optimum, 0.01);
        assert_near(result(database, "fixed", "reward"), cases[i].best_fixed, 0.01);
    }
}

static void it_orders_ahead_of_the_load(void **state)
{
    write_file("step.csv", "time_s,ops_per_s\n0,1900\n3600,4950\n7200,1900\n");
    const char *database = run_study(IDEAL "load: {trace: step.csv}\n"
                                           "policies: {seer: {model: clairvoyant}}");
    assert_near(result(database, "seer", "unserved"), 0, 1e-4);
    assert_near(result(database, "seer", "vm_hours"), 2 + 5 + 2 + 3 * 150 / 3600.0, 1e-6);
}

static void it_grows_for_free_in_training(void **state)
{
    const char *database = run_study(IDEAL "load: {constant: 4950}\n"
                                           "train: {duration: 1h}\nevaluate: {duration: 5m}\n"
                                           "policies: {seer: {model: clairvoyant}}");
    assert_near(result(database, "seer", "reward"), 4950 - 5 * 800, 5);
}

static void it_starts_at_the_size_that_it_wants(void **state)
{
    const char *database =
        run_study(IDEAL SEER "load: {constant: 4950}\nevaluate: {duration: 1h}\n");
    assert_near(result(database, "seer", "vm_hours"), 5, 1e-9);
    assert_near(result(database, "seer", "actions"), 0, 0);
}

/* On n M/M/1 nodes the mean latency is n / (n - 6) ms, and that of an update is 1.6 times as long.
 * So 10 nodes are the fewest within 4.2 ms, where 8 would do for reads and updates alike. */
static void it_knows_that_updates_are_slower(void **state)
{
    const char *database = run_study(
        SEER "replications: 1\nload: {constant: 6000, read_fraction: 0.5}\n"
             "cluster: {profile: ideal, vms: {initial: 12, max: 14}, writes: {latency_ratio: 4}}\n"
             "control: {reward: '-paid_VMs - 20 * max(0, update_latency - 4.2)'}\n"
             "evaluate: {duration: 1h}\n");
    assert_near(result(database, "seer", "vm_hours"), 10, 1e-9);
}

/* At 20 ms a request, 5 nodes have a mean latency of 100 ms, just within the limit. But over a
 * minute that varies by 8 ms, so they would miss it in a third of the windows. */
static void it_keeps_clear_of_a_limit_that_chance_would_cross(void **state)
{
    const char *database = run_study(
        SEER "replications: 1\nload: {constant: 200}\nevaluate: {duration: 1h}\n"
             "cluster: {profile: ideal, fidelity: request, vms: {max: 10},\n"
             "          service: {distribution: exponential, mean: 20ms}}\n"
             "control: {interval: 1m, reward: '-paid_VMs - 20 * (total_latency > 103)'}\n");
    assert_near(result(database, "seer", "reward"), -6, 0.1);
}

/* Whether a size keeps the limit depends on the speeds that the replication's VMs happen to have.
 */
static void no_fixed_size_beats_it_on_unequal_vms(void **state)
{
    const char *database = run_study(
        "replications: 6\nload: {constant: 78}\nevaluate: {duration: 2h}\nrecord: first\n"
        "cluster: {profile: ideal, fidelity: fluid, vms: {initial: 12, max: 16}, boot: 1m,\n"
        "          speed_spread: 0.05, service: {distribution: exponential, mean: 100ms}}\n"
        "control: {interval: 1m, reward: '-paid_VMs - 80 * (total_latency > 300)'}\n"
        "policies: {seer: {model: clairvoyant}, a: {model: static, vms: 11},\n"
        "           b: {model: static, vms: 12}, c: {model: static, vms: 13}}\n");
    assert_near(query_number(database, "SELECT max(rival.reward - seer.reward) FROM results rival "
                                       "JOIN results seer USING (replication) "
                                       "WHERE seer.policy = 'seer'"),
                0, 1e-9);
}

#define PODS(keys)                                                                                 \
    "replications: 1\ncluster: {profile: ideal, fidelity: fluid, boot: 0s, " keys ",\n"            \
    "  clients: {timeout: 1s}, service: {distribution: exponential, mean: 20ms}}\n"

/* A node keeps a mean of 100 ms up to 40 requests a second, so the loads need 10, 20 and 40 VMs.
 * Each spike takes 2% of the run. */
static void it_spends_a_budget_on_the_dearest_windows(void **state)
{
    const char *database = run_study(
        SEER PODS("vms: {min: 10, max: 50}") "load: {steps: {0s: 380, 2h: 780, 132m: 380, 6h: "
                                             "1580, 372m: 380}}\n"
                                             "evaluate: {duration: 10h}\nmonitor: {noise: 0}\n"
                                             "control: {interval: 1m, slo: {latency: 100ms}}\n"
                                             "sweep: {control.slo.budget: [0, 0.025, 0.05]}\n");
    static const double budgets[] = {0, 0.025, 0.05}, vm_hours[] = {108, 102, 100};
    for (size_t i = 0; i < COUNT_OF(budgets); i++) {
        const char *run = formatted("FROM results WHERE slo_budget = %g", budgets[i]);
        assert_true(query_number(database, formatted("SELECT slo_violation %s", run)) <=
                    budgets[i]);
        assert_near(query_number(database, formatted("SELECT vm_hours %s", run)), vm_hours[i], 0.7);
    }
}

/* At random, the 95th percentile is 3 / (50 - load) s, so 1,000 a second need 50 nodes to keep
 * 100 ms. On one queue 21 do, by Erlang's C. Chance may call for one or two more. The step leaves
 * fixed sizes behind. */
static void it_follows_the_routing_and_the_percentile(void **state)
{
    const char *database = run_study(SEER PODS(
        "vms: {max: 80}") "load: {steps: {0s: 1000, 2h: 100}}\n"
                          "record: all\nevaluate: {duration: 4h}\nsweep: {cluster.routing: "
                          "[random, shared]}\n"
                          "control: {interval: 10m, reward: '-paid_VMs - 500 * slo_missed',\n"
                          "          slo: {latency: 100ms, percentile: 95}}\n");
    const char *const size = "SELECT vms FROM steps WHERE time_s = 3600 AND params LIKE '%%%s%%'";
    assert_near(query_number(database, formatted(size, "random")), 51, 1);
    assert_near(query_number(database, formatted(size, "shared")), 22, 1);
    assert_near(result(database, "seer", "slo_violation"), 0, 0);
}

static void it_scales_to_zero(void **state)
{
    const char *database = run_study(
        SEER PODS("vms: {min: 0, max: 20}") "load: {steps: {0s: 380, 1h: 0, 3h: 380}}\n"
                                            "evaluate: {duration: 4h}\ncontrol: {interval: 1m, "
                                            "slo: {latency: 100ms, budget: 0}}\n");
    assert_near(result(database, "seer", "vm_hours"), 20, 0.4);
    assert_near(result(database, "seer", "slo_violation"), 0, 0);
}

/* Without a queue, an M/M/1/1 node at load r drops r / (1 + r) of its requests. So 200 a second
 * need 2 nodes to serve 90%, and 500 need 5. */
static void it_plans_for_clients_that_never_wait(void **state)
{
    static const char *const goals[] = {
        "slo: {latency: 10ms, served: 0.9, budget: 0}",
        "slo: {latency: 10ms, served: 0.9}, reward: -paid_VMs - 20 * slo_missed",
    };
    for (size_t i = 0; i < COUNT_OF(goals); i++) {
        const char *database = run_study(
            formatted(SEER "replications: 1\nload: {steps: {0s: 200, 1h: 500}}\n"
                           "cluster: {profile: ideal, vms: {max: 8}, clients: {timeout: 0s}}\n"
                           "evaluate: {duration: 2h}\ncontrol: {%s}\n",
                      goals[i]));
        assert_near(result(database, "seer", "vm_hours"), 2 + 5, 0.1);
        assert_near(result(database, "seer", "slo_violation"), 0, 0);
    }
}

static double uniform(Stream *stream, double least, double most)
{
    return least + (most - least) * stream_uniform(stream);
}

#define ONE_OF(stream, ...)                                                                        \
    ((const char *[]){__VA_ARGS__}[stream_below(stream, COUNT_OF(((const char *[]){__VA_ARGS__})))])

/* Two hours of a wave around `mean`, with noise, spikes or shifts. Each row is written `cuts`
 * times. */
static const char *random_trace(Stream *stream, double mean, int cuts)
{
    int step_s = (const int[]){10, 60, 300}[stream_below(stream, 3)];
    double period_s = uniform(stream, 1800, 20000), swing = uniform(stream, 0, 0.5);
    double noise = stream_below(stream, 2) * 0.5, spikes = stream_below(stream, 2) * 0.03;
    double shifts = stream_below(stream, 2) * step_s / 900.0, level = 1;
    Text text = {0};
    text_printf(&text, "time_s,ops_per_s\n");
    for (int time = 0; time < 7200; time += step_s) {
        level = stream_uniform(stream) < shifts ? uniform(stream, 0.5, 1.5) : level;
        double rate = mean * level * (1 - swing * cos(2 * M_PI * time / period_s));
        rate *= uniform(stream, 1 - noise, 1 + noise);
        rate *= stream_uniform(stream) < spikes ? 2 : 1;
        for (int cut = 0; cut < cuts; cut++)
            text_printf(&text, "%d,%.2f\n", time + cut * step_s / cuts, rate);
    }
    const char *path = write_file(fresh_name(".csv"), text.bytes);
    text_free(&text);
    return path;
}

/* Of 1 to 10 VMs, each of which serves 1,000 / `service_ms` operations a second. */
static const char *random_cluster(Stream *stream, double service_ms)
{
    const char *boot =
        ONE_OF(stream, "0s", "20s", "5m", "{distribution: gamma, mean: 1m, sd: 20s}");
    const char *join = ONE_OF(stream, "0s", "0s", "10s", "100s");
    const char *leave = ONE_OF(stream, "0s", "0s", "10s", "100s");
    const char *clients = ONE_OF(stream, "{}", "{timeout: 1s}", "{threads: 60}");
    const char *slowdown = ONE_OF(stream, "0", "0", "0.5");
    return formatted("cluster: {profile: ideal, vms: {initial: 5, min: 1, max: 10}, boot: %s,\n"
                     "  join: %s, leave: %s, clients: %s, warm_up: {slowdown: %s, time: 1m},\n"
                     "  service: {distribution: exponential, mean: %gms}}\n",
                     boot, join, leave, clients, slowdown, service_ms);
}

static const char *random_control(Stream *stream, double service_ms)
{
    double limit_ms = service_ms * uniform(stream, 2, 10), weight = uniform(stream, 0.1, 0.5);
    const char *reward = ONE_OF(
        stream, formatted("total_throughput - %g * paid_VMs", weight * 1000 / service_ms),
        formatted("-paid_VMs - %g * (total_latency > %g)", 100 * weight, limit_ms),
        formatted("-number_of_VMs - %g * total_latency", 10 * weight / service_ms),
        formatted("-paid_VMs - %g * max(0, total_latency - %g)", weight / service_ms, limit_ms));
    const char *interval = ONE_OF(stream, "15s", "1m", "5m", "20m");
    return formatted("control: {interval: %s, reward: '%s'}\ntrain: {duration: %s}\n", interval,
                     reward, ONE_OF(stream, "0s", "2m", "40m"));
}

/* All of a study but its policies and replications. */
static const char *random_world(int seed, int cuts)
{
    Stream stream = stream_of(seed_of_replication(1, seed));
    double service_ms = (const double[]){1, 5, 50}[stream_below(&stream, 3)];
    const char *trace = random_trace(&stream, uniform(&stream, 2.5, 5) * 1000 / service_ms, cuts);
    const char *cluster = random_cluster(&stream, service_ms);
    return formatted("load: {trace: %s}\nrecord: none\n%s%s", trace, cluster,
                     random_control(&stream, service_ms));
}

static int world_count(void)
{
    const char *asked = getenv("TIRASIM_SEEDS");
    return asked ? (int)strtol(asked, NULL, 10) : 12;
}

/* A lead counts if it is over three standard errors, and over 1% of the reward. */
static void no_policy_beats_it_in_random_worlds(void **state)
{
    static const char rivals[] =
        "replications: 4\nsweep: {policies.fixed.vms: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]}\n"
        "policies: {seer: {model: clairvoyant}, fixed: {model: static}, a: {model: threshold},\n"
        "  b: {model: hpa}, c: {model: target_tracking}, d: {model: step_scaling},\n"
        "  e: {model: autopilot}, f: {model: holt_winters}, g: {model: react},\n"
        "  planner: {model: planner}}\n";
    static const char winners[] =
        "SELECT policy || params || ' by ' || max(gap) || ' over ' || reward FROM ("
        " SELECT rival.policy, rival.params, avg(seer.reward) reward, count(*) n,"
        "  avg(rival.reward - seer.reward) gap,"
        "  avg((rival.reward - seer.reward) * (rival.reward - seer.reward)) square"
        " FROM results rival JOIN results seer USING (params, replication)"
        " WHERE seer.policy = 'seer' GROUP BY 1, 2)"
        "WHERE gap > 0.01 * abs(reward) AND gap * gap * (n - 1) > 9 * (square - gap * gap)";
    int lost = 0;
    for (int seed = 0; seed < world_count(); seed++) {
        const char *world = random_world(seed, 1);
        const char *found = query_text(run_study(formatted("%s%s", world, rivals)), winners);
        if (found)
            print_error("Seed %d: beaten by %s in\n%s", seed, found, world);
        lost += found != NULL;
    }
    assert_int_equal(lost, 0);
}

/* No rival that keeps the budget may be over 1% cheaper. */
static void no_policy_is_cheaper_within_a_budget(void **state)
{
    static const char rivals[] =
        "replications: 2\nrecord: none\nsweep: {policies.b.target: [30, 45, 60, 75, 90]}\n"
        "policies: {seer: {model: clairvoyant}, b: {model: hpa}, planner: {model: planner}}\n";
    static const char winners[] =
        "WITH means AS (SELECT policy, params, avg(cost) cost, avg(slo_violation) missed"
        "  FROM results GROUP BY 1, 2)"
        "SELECT max(rival.policy || params) FROM means rival JOIN means seer USING (params)"
        " WHERE seer.policy = 'seer' AND rival.missed <= 0.03"
        "  AND (seer.missed > 0.03 OR rival.cost < 0.99 * seer.cost)";
    int lost = 0;
    for (int seed = 0; seed < world_count(); seed++) {
        Stream stream = stream_of(seed_of_replication(2, seed));
        const char *trace = random_trace(&stream, uniform(&stream, 100, 600), 1);
        const char *routing =
            ONE_OF(&stream, "random", "round_robin", "two_choices", "least_connections", "shared");
        const char *boot = ONE_OF(&stream, "0s", "20s", "3m");
        const char *bound =
            ONE_OF(&stream, "40ms", "200ms", "120ms, percentile: 95", "400ms, percentile: 99");
        const char *world =
            formatted("load: {trace: %s}\ntrain: {duration: 20m}\n"
                      "cluster: {profile: web, routing: %s, boot: %s, vms: {min: 0, max: 80}}\n"
                      "control: {interval: 1m, slo: {budget: 0.03, latency: %s}}\n",
                      trace, routing, boot, bound);
        const char *found = query_text(run_study(formatted("%s%s", world, rivals)), winners);
        if (found)
            print_error("Seed %d: beaten by %s in\n%s", seed, found, world);
        lost += found != NULL;
    }
    assert_int_equal(lost, 0);
}

static void finer_rows_change_no_decision(void **state)
{
    for (int seed = 0; seed < 6; seed++) {
        const char *whole =
            run_study(formatted("replications: 1\n" SEER "%s", random_world(seed, 1)));
        const char *cut =
            run_study(formatted("replications: 1\n" SEER "%s", random_world(seed, 5)));
        assert_near(result(cut, "seer", "actions"), result(whole, "seer", "actions"), 0);
        assert_close(result(cut, "seer", "vm_hours"), result(whole, "seer", "vm_hours"), 1e-9);
    }
}

RUN_TESTS(TEST(scenarios_have_their_known_bounds), TEST(it_orders_ahead_of_the_load),
          TEST(it_grows_for_free_in_training), TEST(it_starts_at_the_size_that_it_wants),
          TEST(it_knows_that_updates_are_slower),
          TEST(it_keeps_clear_of_a_limit_that_chance_would_cross),
          TEST(no_fixed_size_beats_it_on_unequal_vms),
          TEST(it_spends_a_budget_on_the_dearest_windows),
          TEST(it_follows_the_routing_and_the_percentile), TEST(it_scales_to_zero),
          TEST(it_plans_for_clients_that_never_wait), TEST(no_policy_is_cheaper_within_a_budget),
          TEST(no_policy_beats_it_in_random_worlds), TEST(finer_rows_change_no_decision))
