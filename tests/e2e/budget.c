/* The error budget, and replications that meet different loads, in `compare` and the report. */
#include "tests/support/support.h"

/* A VM serves 100 a second, and an hour in four has more load. So 5 VMs never miss the objective, 3
 * miss it a quarter of the time, and 1 always. */
#define WORLD                                                                                      \
    "replications: 4\n"                                                                            \
    "cluster:\n"                                                                                   \
    "  {profile: ideal, fidelity: fluid, cpus: 1, service: 10ms, boot: 0s,\n"                      \
    "   vms: {initial: 3, min: 1, max: 9}}\n"

#define STEPS WORLD "load: {trace: day.csv}\n"

#define SIZES                                                                                      \
    "policies:\n"                                                                                  \
    "  n1: {model: static, vms: 1}\n"                                                              \
    "  n8: {model: static, vms: 8}\n"                                                              \
    "  n3: {model: static, vms: 3}\n"                                                              \
    "  n5: {model: static, vms: 5}\n"

#define BUDGET(share) "control: {slo: {latency: 100ms, budget: " share "}}\n"

static const char *run_day(const char *study)
{
    write_file("day.csv", "time,ops_per_s\n0,150\n3600,160\n7200,170\n10800,400\n");
    return run_study(study);
}

/* "POLICY:BUDGET ..." */
static const char *order_of(const json_t *rows)
{
    const char *order = "";
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *status = json_string_value(json_object_get(json_array_get(rows, i), "budget"));
        order = formatted("%s%s%s:%s", order, i ? " " : "", row_text(rows, i, "policy"),
                          status ? status : "");
    }
    return order;
}

static const char tight[] = "n5:kept n8:kept n3:missed n1:missed",
                  loose[] = "n3:kept n5:kept n8:kept n1:missed";

static void the_cheapest_within_the_budget_leads(void **state)
{
    const char *database = run_day(STEPS SIZES BUDGET("0.01"));
    assert_string_equal(order_of(tirasim_table("compare", database)), tight);
    assert_string_equal(order_of(tirasim_table("compare", database, "-m", "cost")),
                        "n1:missed n3:missed n5:kept n8:kept");
    Finished csv = tirasim("compare", database, "--format", "csv");
    assert_contains(csv.err, "tirasim: note: The objective");
    assert_contains(csv.err, "lets it be missed 1% of the time");
    assert_contains(csv.err, "Every replication replays the same load");
    output_of(tirasim("report", database, "-o", "page.html"));
    assert_contains(read_file("page.html"),
                    "n5 has the least cost within the error budget: 20 VM-hours × price.");
    output_of(tirasim("report", database, "-o", "page.html", "-w", "policy=n1", "-w", "policy=n3"));
    assert_contains(read_file("page.html"), "n3 misses the error budget by the least");
}

static void the_objective_names_its_percentile(void **state)
{
    const char *database = run_day(STEPS SIZES "control: {slo: {latency: 250ms, percentile: 95}}");
    assert_contains(output_of(tirasim("compare", database)),
                    "with a p95 latency of at most 250 ms.");
}

static void people_are_spared_what_has_no_part_in_the_ranking(void **state)
{
    const char *database = run_day(STEPS SIZES BUDGET("0.01"));
    const char *text = output_of(tirasim("compare", database));
    assert_null(strstr(text, "slo_budget"));
    assert_null(strstr(text, "reward"));
    assert_contains(output_of(tirasim("compare", database, "-m", "unserved")), "reward");
    json_t *rows = tirasim_table("compare", database);
    assert_near(row_number(rows, 0, "slo_budget"), 0.01, 0);
    assert_true(isfinite(row_number(rows, 0, "reward")));

    database = run_day(STEPS SIZES BUDGET("0.01") "cases: {a: {}, b: {control.slo.budget: 0.3}}");
    assert_contains(output_of(tirasim("compare", database)), "slo_budget");
    assert_contains(output_of(tirasim("compare", database, "--over", "case")), "15.5%");
}

static void each_point_has_its_own_budget_and_all_share_their_runs(void **state)
{
    static const char *const ways[][3] = {
        {"sweep: {control.slo.budget: [0.01, 0.25]}", "control.slo.budget=0.01",
         "control.slo.budget=0.25"},
        {"sweep: {control.slo: [{latency: 100ms, budget: 0}, {latency: 100ms, budget: 0.3}]}",
         "control.slo={latency: 100ms, budget: 0}", "control.slo={latency: 100ms, budget: 0.3}"},
        {"cases: {a: {}, b: {control.slo.budget: 0.3}, c: {control.slo.budget: null}}", "case=a",
         "case=b"},
    };
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        const char *database = run_day(formatted(STEPS SIZES BUDGET("0.01") "%s", ways[i][0]));
        assert_string_equal(order_of(tirasim_table("compare", database, "-w", ways[i][1])), tight);
        assert_string_equal(order_of(tirasim_table("compare", database, "-w", ways[i][2])), loose);
        assert_near(query_number(database, "SELECT count(DISTINCT run) FROM results"), 16, 0);
        if (i == 2)
            assert_contains(output_of(tirasim("compare", database)), "Only some points have");
    }
    write_file("set.yaml", STEPS SIZES "control: {slo: {latency: 100ms}}");
    output_of(tirasim("run", "set.yaml"));
    assert_string_equal(
        order_of(tirasim_table("run", "set.yaml", "--set", "control.slo.budget=0.3")), loose);
    assert_near(query_number("set.db", "SELECT count(*) FROM stored_results"), 16, 0);
}

static void best_regret_and_score_are_in_cost(void **state)
{
    const char *database = run_day(
        STEPS BUDGET("0.01") "policies: {fixed: {model: static}, ideal: {model: clairvoyant}}\n"
                             "sweep: {policies.fixed.vms: [1, 3, 5, 8]}");
    json_t *rows = tirasim_table("compare", database, "--best", "-w", "policy=fixed");
    assert_near(row_number(rows, 0, "policies.fixed.vms"), 5, 0);
    assert_near(row_number(rows, 0, "score"), 0, 1e-9);
    double ideal = query_number(database, "SELECT avg(cost) FROM results WHERE policy = 'ideal'");
    rows = tirasim_table("compare", database, "-m", "regret", "-w", "policy=fixed", "-w",
                         "policies.fixed.vms=8");
    assert_near(row_number(rows, 0, "mean"), 32 - ideal, 1e-9);
    assert_near(row_number(rows, 0, "score"), (20 - 32) / (20 - ideal), 1e-9);
}

static void intervals_count_stretches_and_may_straddle_the_budget(void **state)
{
    run_day(STEPS SIZES);
    write_file("cut.yaml", WORLD "load: {trace: day.csv, stretch: 1h}\n" SIZES BUDGET("0.2"));
    for (int replications = 4; replications <= 10; replications += 6) {
        json_t *rows =
            tirasim_table("run", "cut.yaml", "--set", formatted("replications=%d", replications));
        assert_string_equal(order_of(rows), "n5:kept n8:kept n3:missed? n1:missed");
        assert_string_equal(row_text(rows, 0, "tied_with"), "3");
        rows = tirasim_table("compare", "cut.db", "-m", "slo_violation", "-w", "policy=n3");
        assert_near(row_number(rows, 0, "n"), 4, 0);
        assert_near(row_number(rows, 0, "mean"), 0.25, 1e-9);
        assert_near(row_number(rows, 0, "high"), 0.25 + 3.182446 * 0.25, 1e-5);
        const char *said = output_of(tirasim("compare", "cut.db"));
        assert_null(strstr(said, "the same load"));
        assert_int_equal(strstr(said, "count stretches") != NULL, replications > 4);
    }
}

/* n3's quarter is within the mean of the two budgets. */
static void a_pool_says_who_misses_the_budget_at_some_of_its_points(void **state)
{
    const char *database =
        run_day(STEPS SIZES BUDGET("0.01") "sweep: {control.slo.budget: [0.01, 0.6]}");
    const char *said = output_of(tirasim("compare", database, "--over", "control.slo.budget"));
    assert_contains(said, "n3 keeps the budget on average, but not at every point");
    assert_null(strstr(said, "n5 keeps"));
    assert_null(strstr(said, "n1 keeps"));
    assert_null(strstr(output_of(tirasim("compare", database)), "on average"));
}

RUN_TESTS(TEST(a_pool_says_who_misses_the_budget_at_some_of_its_points),
          TEST(the_objective_names_its_percentile),
          TEST(people_are_spared_what_has_no_part_in_the_ranking),
          TEST(the_cheapest_within_the_budget_leads),
          TEST(each_point_has_its_own_budget_and_all_share_their_runs),
          TEST(best_regret_and_score_are_in_cost),
          TEST(intervals_count_stretches_and_may_straddle_the_budget))
