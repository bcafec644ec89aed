/* `tirasim calibrate --replay`, on runs that the simulator recorded and on small tables. */
#include "sim/cluster/settings.h"
#include "tests/support/support.h"

#define replay_to(...) tirasim("calibrate", "--replay", "-o", "fit.yaml", __VA_ARGS__)

/* The profile that a call wrote, as a study reads it. */
static const ClusterSettings *fitted(Finished finished)
{
    const ClusterSettings *settings = NULL;
    output_of(finished);
    read_as(&setting_cluster, "{profile: fit.yaml}", &settings);
    return settings;
}

/* A table of the study's steps, with the runs one after another. `cells` are SQL expressions. */
static const char *recorded(const char *study, const char *headings, const char *cells)
{
    const char *database = run_study(formatted("record: all\n%s", study));
    const char *rows = query_text(
        database, formatted("SELECT group_concat(row, char(10)) FROM (SELECT replace(trim("
                            "json_array(%s), '[]'), 'null', '') row FROM steps "
                            "ORDER BY replication, time_s)",
                            cells));
    return write_file(fresh_name(".csv"), formatted("%s\n%s\n", headings, rows));
}

static const char *const resizes =
    "control: {interval: 10s, wait_for_actions: false}\nevaluate: {duration: 1h}\n"
    "policies: {p: {model: schedule, vms: {5m: 6, 13m: 8, 22m: 4, 31m: 3, 38m: 2, 45m: 3, 52m: "
    "5}}}\n";

/* Every request is simulated, so the runs owe nothing to the formulas that replay them. */
static const char *stream_runs(void)
{
    return recorded(
        formatted("replications: 2\nmonitor: {kind: scrape, scrape: 1s, window: 10s}\n"
                  "load: {sine: {mean: 1400, amplitude: 700, period: 1h}}\n"
                  "cluster: {profile: ideal, fidelity: request, routing: shared, stateful: false, "
                  "service: {mean: 1.5ms}, contention: 0.2, base_latency: 20ms, restart: 20s, "
                  "boot: 31s, warm_up: {slowdown: 0.3, time: 100s}, cpu_use: {idle: 10, busy: 90}, "
                  "clients: {timeout: 1d}, vms: {initial: 4}}\n%s",
                  resizes),
        "run,time_s,ready_replicas,desired_replicas,offered,throughput,latency_ms,cpu_percent",
        "replication, time_s, serving_vms, vms, offered_rate, served_rate, latency_ms, "
        "json_extract(observation, '$.\"%_CPU_usage\"')");
}

static void it_recovers_a_service_that_restarts(void **state)
{
    Finished finished = replay_to(stream_runs(), "--set", "routing=shared", "--set",
                                  "clients.timeout=1d", "--hold-out", "run=1", "--format", "json");
    const ClusterSettings *got = fitted(finished);
    assert_close(got->model.service.mean_s, 1.5e-3, 0.05);
    assert_near(got->model.contention, 0.2, 0.03);
    assert_close(to_seconds(got->model.base_latency), 0.02, 0.15);
    assert_close(got->restart.mean_s, 20, 0.1);
    assert_near(got->warm_up.slowdown, 0.3, 0.05);
    assert_close(to_seconds(got->warm_up.time), 100, 0.25);
    assert_near(got->model.cpu_use.idle, 10, 3);
    assert_near(got->model.cpu_use.busy, 90, 3);
    assert_near(got->boot.mean_s, 31, 10);

    const json_t *errors = parse_json(finished.out);
    assert_string_equal(row_text(errors, 1, "data"), "held out");
    assert_near(row_number(errors, 1, "runs"), 1, 0);
    assert_true(row_number(errors, 1, "run_latency_pct") < 10);
}

static const char *const closed_loop_study =
    "replications: 1\nload: {sine: {mean: 5000, amplitude: 4000, period: 25m}}\n"
    "cluster: {profile: ideal, service: {mean: 0.6ms}, contention: 0.25, base_latency: 3ms, "
    "clients: {threads: 120}, vms: {initial: 4}}\n";

static const char *closed_loop_run(const char *time_heading, const char *time)
{
    return recorded(formatted("%s%s", closed_loop_study, resizes),
                    formatted("%s,nodes,offered,throughput,latency_ms", time_heading),
                    formatted("%s, serving_vms, offered_rate, served_rate, latency_ms", time));
}

static void it_adds_only_the_mechanisms_that_the_runs_show(void **state)
{
    const ClusterSettings *got = fitted(replay_to(closed_loop_run("time_s", "time_s")));
    assert_close(got->model.service.mean_s, 0.6e-3, 0.03);
    assert_close(got->model.clients.threads, 120, 0.03);
    assert_near(got->restart.mean_s, 0, 0);
    assert_near(got->warm_up.slowdown, 0, 0);
    assert_contains(read_file("fit.svg"), "replayed");
}

static void the_fit_is_the_same_on_any_number_of_threads(void **state)
{
    const char *runs = closed_loop_run("time_s", "time_s");
    assert_string_equal(output_of(replay_to(runs, "-j", "1", "--format", "json")),
                        output_of(replay_to(runs, "-j", "5", "--format", "json")));
}

static void times_may_be_written_in_any_form(void **state)
{
    output_of(replay_to(closed_loop_run("time_s", "time_s")));
    const char *profile = read_file("fit.yaml");
    static const char *const forms[][2] = {
        {"Timestamp", "datetime(1700000000 + time_s, 'unixepoch')"},
        {"time", "1700000000000 + 1000 * CAST(time_s AS INTEGER)"},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        output_of(replay_to(closed_loop_run(forms[i][0], forms[i][1])));
        assert_string_equal(read_file("fit.yaml"), profile);
    }
}

static void it_recovers_a_service_with_users_from_a_file(void **state)
{
    write_file("day-users.csv", "time_s,users\n0,5\n150,40\n300,15\n450,70\n600,25\n750,25\n");
    const char *runs = recorded(
        "replications: 12\nload: {trace: day-users.csv, unit: users}\ncontrol: {interval: 5s}\n"
        "cluster: {profile: ideal, vms: {initial: 1}, cpus: 2.5, service: {mean: 60ms}, "
        "base_latency: 30ms, clients: {think: 1.5s}}\npolicies: {p: {model: static}}",
        "load,time_s,cpus,requests,latency_ms", "'day', time_s, 2.5, 5 * served_rate, latency_ms");
    const ClusterSettings *got = fitted(replay_to(runs, "--users", "{load}-users.csv"));
    assert_close(got->model.service.mean_s, 0.06, 0.05);
    assert_close(to_seconds(got->model.base_latency), 0.03, 0.25);
    assert_close(got->model.clients.think.mean_s, 1.5, 0.03);
    assert_near(got->flavor.cpus, 2.5, 0);
}

static void bad_series_are_refused_with_their_cause(void **state)
{
    static const char *const cases[][2] = {
        {"pods,load,latency\n1,2,3\n", "--column time=HEADING"},
        {"time,pods,latency\n1,2,3\n", "with --load or --users"},
        {"time,load,latency\n1,2,3\n", "--column vms=HEADING"},
        {"time,pods,load,latency\n1,2,3,4\n2,2,3,4\n2,2,3,4\n", "bad.csv:4: this row has the time"},
        {"time,pods,load,latency\n3,2,3,4\n2,2,3,4\n1,2,3,4\n",
         "bad.csv:2: this row would be a run"},
        {"time,pods,load,latency\n1,2,3,4\n2,-2,3,4\n", "bad.csv:3: vms must be from 0"},
        {"time,pods,load,latency\n1,2,3,4\n2,2,3,4\n", "at least 5 measurements, and has 2"},
        {"time,pods,users,latency\n1,2,3,4\n2,2,3,4\n3,2,3,4\n4,2,3,4\n5,2,3,4\n", "clients.think"},
        {"", "no time series found"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(refusal_of(replay_to(write_file("bad.csv", cases[i][0]))), cases[i][1]);

    const char *run = closed_loop_run("time_s", "time_s");
    write_file("short.csv", "time_s,ops_per_s\n0,5\n60,5\n");
    assert_contains(refusal_of(replay_to(run, "--load", "short.csv")), "its load ends at 120 s");
    assert_contains(refusal_of(replay_to(run, "--load", "{node}.csv")), "nearest is 'nodes'");
    assert_contains(refusal_of(replay_to(run, "--set", "contension=1")), "'contention'");
    assert_contains(refusal_of(replay_to(run, "--set", "masters=2")), "no worker");
    assert_contains(refusal_of(tirasim("calibrate", run, "--load", "short.csv")), "need --replay");
}

RUN_TESTS(TEST(it_recovers_a_service_that_restarts),
          TEST(it_adds_only_the_mechanisms_that_the_runs_show),
          TEST(the_fit_is_the_same_on_any_number_of_threads),
          TEST(times_may_be_written_in_any_form),
          TEST(it_recovers_a_service_with_users_from_a_file),
          TEST(bad_series_are_refused_with_their_cause))
