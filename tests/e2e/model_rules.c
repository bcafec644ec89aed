/* The model's own rules, on random clusters under random and hostile policies. */
#include "tests/support/pick.h"
#include "tests/support/support.h"

enum { STUDIES = 60, LOADED_MINUTES = 90, THREADS = 30 };

/* A random study, and what its rules are stated in. */
typedef struct {
    int least, most;
    double service_s, timeout_s;
    double cpus; /* of the smaller flavour */
    bool open_loop, restarts;
    const char *text, *database;
} Trial;

/* It ends in a stretch without load, in which every queue drains. */
static const char *random_load(Stream *stream, double capacity)
{
    const char *steps = "";
    for (int minute = 0; minute < LOADED_MINUTES; minute += 1 + (int)stream_below(stream, 15))
        steps = formatted("%s%dm: %.3f, ", steps, minute,
                          2 * capacity * pow(stream_uniform(stream), 2));
    return formatted("load: {steps: {%s%dm: 0}}\nevaluate: {duration: 2h}\n", steps,
                     LOADED_MINUTES);
}

static const char *random_cluster(Stream *stream, const Trial *trial)
{
    const char *parts[] = {
        PICK(stream, "fidelity: fluid", "fidelity: request"),
        PICK(stream, "routing: random", "routing: random", "routing: round_robin",
             "routing: two_choices", "routing: least_connections", "routing: shared"),
        PICK(stream, "stateful: true", "stateful: false"),
        trial->restarts ? "restart: {distribution: exponential, mean: 10s}" : "restart: 0s",
        PICK(stream, "boot: 0s", "boot: 1m", "boot: {distribution: exponential, mean: 3m}"),
        PICK(stream, "join: 0s", "join: 20s", "join: {distribution: exponential, mean: 3m}"),
        PICK(stream, "leave: 0s", "leave: 20s", "leave: 5m"),
        PICK(stream, "masters: 0", "masters: 1"),
        PICK(stream, "resize: 0s", "resize: 90s"),
        PICK(stream, "faults: {}", "faults: {crash_every: 1h, failed_boots: 0.3}"),
    };
    const char *block = formatted(
        "profile: ideal, vms: {initial: %d, min: %d, max: %d}, flavors: [{cpus: %g}, {cpus: 3}], "
        "service: {distribution: exponential, mean: %gs}, clients: {threads: %d, timeout: %gs}",
        trial->least, trial->least, trial->most, trial->cpus, trial->service_s,
        trial->open_loop ? 0 : THREADS, trial->timeout_s);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        block = formatted("%s, %s", block, parts[i]);
    return formatted("cluster: {%s}\n", block);
}

/* A job that takes back its share of the nodes preempts VMs, and holds up their replacements. */
static const char *random_yarn(Stream *stream)
{
    return PICK(stream, "", "",
                "yarn: {nodes: {count: 2, memory_mb: 8192, vcores: 32}, queue: a,\n"
                "  properties: {root.queues: 'a,b', root.a.capacity: 40, root.b.capacity: 60,\n"
                "    root.a.user-limit-factor: -1,\n"
                "    yarn.resourcemanager.scheduler.monitor.enable: true},\n"
                "  jobs: [{type: TENSORFLOW, queue: b, submit: 20m, duration: 20m,\n"
                "          am: {memory_mb: 1024}, worker: {count: 8, memory_mb: 1024}}]}\n");
}

/* `greedy` expects far too much of every action, and so tries them all in turn. */
static const char *hostile_policies(Stream *stream, const Trial *trial)
{
    const char *orders = "";
    int up = 1 + (int)stream_below(stream, 20), down = 1 + (int)stream_below(stream, 3);
    for (int minute = 1; minute < LOADED_MINUTES; minute += up + down)
        orders = formatted("%s%dm: %d, %dm: %d, ", orders, minute, trial->most, minute + up,
                           trial->least);
    return formatted(
        "policies:\n"
        "  flapping: {model: schedule, vms: {%s}}\n"
        "  jumpy: {model: threshold, above: 51, below: 50, interval: 5s}\n"
        "  hpa: {model: hpa}\n"
        "  kpa: {model: kpa, interval: 10s}\n"
        "  greedy: {model: Q-learning, parameters: {number_of_VMs: {limits: [-999, 0, 999]}},\n"
        "    initial_qvalues: 1e9, discount: 0, learning_rate: 0.01, interval: %ds,\n"
        "    actions: {add_VMs: [1, 4, 99], remove_VMs: [1, 99], resize_VMs: [-1, 1]%s}}\n",
        orders, 5 + (int)stream_below(stream, 200), trial->cpus > 1 ? ", set_cpus: [1.5, 2]" : "");
}

static Trial run_trial(int number)
{
    Stream stream = stream_of(seed_of_replication(11, number));
    Trial trial = {.least = 2 + (int)stream_below(&stream, 3)};
    trial.most = trial.least + (int)stream_below(&stream, 12);
    trial.service_s = 0.05 * (1 + stream_below(&stream, 20));
    trial.timeout_s = 0.1 * pow(10, stream_below(&stream, 3));
    trial.open_loop = stream_below(&stream, 4) > 0;
    trial.least *= stream_below(&stream, 3) > 0;
    trial.cpus = stream_below(&stream, 3) > 0 ? 1 : 1.5;
    trial.restarts = stream_below(&stream, 4) == 0;
    const char *monitor = PICK(&stream, "ganglia", "scrape");
    const char *parts[] = {random_load(&stream, trial.most / trial.service_s),
                           random_cluster(&stream, &trial), random_yarn(&stream),
                           hostile_policies(&stream, &trial)};
    trial.text = formatted("seed: %d\nreplications: 1\nmonitor: {kind: %s}\n"
                           "control: {interval: 30s, wait_for_actions: false,\n"
                           "          reward: total_throughput - 800 * paid_VMs}\n%s%s%s%s",
                           number, monitor, parts[0], parts[1], parts[2], parts[3]);
    trial.database = run_study(trial.text);
    return trial;
}

/* `breaches` is a FROM clause that must have no rows. */
static void assert_none(const Trial *trial, const char *breaches)
{
    const char *policy = query_text(trial->database, formatted("SELECT min(policy) %s", breaches));
    if (policy)
        fail_msg("%s is found %s\nin\n%s", policy, breaches, trial->text);
}

static void assert_bounds(const Trial *trial)
{
    assert_none(trial, formatted("FROM steps WHERE max(vms, serving_vms) > %d", trial->most));
    if (!strstr(trial->text, "yarn"))
        assert_none(trial, formatted("FROM steps WHERE vms < %d", trial->least));
}

/* The reward is the throughput less 800 for each VM that is paid for. */
static void assert_payment(const Trial *trial)
{
    assert_none(trial, "FROM results WHERE abs(served_ops / 7200 - 800 * vm_hours / 2 - reward) > "
                       "1e-6 OR cost < vm_hours - 1e-9");
    assert_none(
        trial,
        "FROM steps WHERE json_extract(observation, '$.paid_VMs') < "
        "json_extract(observation, '$.serving_VMs') + json_extract(observation, '$.booting_VMs')");
    assert_none(trial, "FROM results WHERE abs(cpu_hours - cost) > 1e-6");
    /* The cost is in CPU-hours, and but for chance a CPU serves one request a service time. */
    assert_none(trial, formatted("FROM results WHERE served_ops * %g > 1.1 * 3600 * cost",
                                 trial->service_s));
}

/* The threads of a closed loop never give up, so they may still be waiting for a first worker. */
static void assert_conservation(const Trial *trial)
{
    int waiting = trial->least == 0 && !trial->open_loop ? THREADS : 0;
    assert_none(trial, formatted("FROM results WHERE offered_ops - served_ops - dropped_ops NOT "
                                 "BETWEEN -1e-6 * offered_ops "
                                 "AND %d + 1e-6 * offered_ops OR min(served_ops, dropped_ops) < 0",
                                 waiting));
    assert_none(trial, "FROM results WHERE abs(offered_ops - (SELECT avg(offered_ops) FROM "
                       "results)) > 1e-6 * offered_ops");
    assert_none(trial,
                "FROM steps WHERE served_rate < 0 OR json_extract(observation, '$.backlog') < 0");
    assert_none(
        trial,
        formatted(
            "FROM steps WHERE time_s = 7200 AND json_extract(observation, '$.backlog') > %d + 1e-6",
            waiting));
    assert_none(trial,
                "FROM results WHERE late NOT BETWEEN dropped_ops / offered_ops - 1e-9 AND 1");
}

/* A request waits for the timeout at most, and then takes its exponential service time. The margin
 * is for the bins of the histogram, and for chance in the tail. */
static void assert_percentiles(const Trial *trial)
{
    if (!trial->open_loop || trial->restarts)
        return;
    double service_s = trial->service_s * ceil(trial->cpus) / trial->cpus;
    assert_none(trial, formatted("FROM results WHERE p99_latency_ms > %g",
                                 1e3 * (1.01 * trial->timeout_s + 1.2 * log(100) * service_s)));
    assert_none(trial, formatted("FROM latencies WHERE quantile <= 0.5 AND latency_ms > %g",
                                 1e3 * (1.01 * trial->timeout_s + 1.2 * log(2) * service_s)));
}

static void no_policy_breaks_the_rules(void **state)
{
    for (int number = 0; number < STUDIES; number++) {
        Trial trial = run_trial(number);
        assert_bounds(&trial);
        assert_payment(&trial);
        assert_conservation(&trial);
        assert_percentiles(&trial);
    }
}

RUN_TESTS(TEST(no_policy_breaks_the_rules))
