/* YARN on 1,000 nodes and 100 queues. */
#include "tests/bench/bench.h"

enum { QUEUES = 100, TASKS_PER_JOB = 100 };

static const char goal[] = "at most 30 million customers and 500 MB";

#define PREEMPTION "    yarn.resourcemanager.scheduler.monitor.enable: true\n"
#define DOMINANT "    resource-calculator: DominantResourceCalculator\n"

/* The study up to its jobs. */
static Text cluster_of(int nodes, const char *properties)
{
    Text study = {0};
    text_printf(&study,
                "replications: 1\nyarn:\n  nodes: {count: %d, memory_mb: 65536, vcores: 32}\n"
                "  properties:\n%s    user-limit-factor: 4\n    maximum-applications: 1000000\n"
                "    root.queues: q0",
                nodes, properties);
    for (int queue = 1; queue < QUEUES; queue++)
        text_printf(&study, ",q%d", queue);
    for (int queue = 0; queue < QUEUES; queue++)
        text_printf(&study, "\n    root.q%d.capacity: 1", queue);
    return study;
}

static Text cluster(const char *properties)
{
    return cluster_of(1000, properties);
}

static void measure(const char *name, Text study, const char *target)
{
    Cost cost = bench_study(study.bytes);
    bench_report(name, cost.customers / 1e6, "million customers", target, cost);
    text_free(&study);
}

/* Each job has a master, 9 ps and 90 workers. They fill about 80% of the cluster. */
static Text training(int jobs, const char *properties)
{
    Text study = cluster(properties);
    text_add(&study, "\n  jobs:\n");
    for (int queue = 0; queue < QUEUES; queue++)
        text_printf(&study,
                    "    - {type: TENSORFLOW, queue: q%d, worker: {count: 90, memory_mb: %d}, "
                    "ps: {count: 9}, duration: {mean: 20m, sd: 10m}, arrivals: {count: %d, "
                    "gap: {distribution: exponential, mean: %ds}}}\n",
                    queue, 1024 * (1 + queue % 4), jobs / QUEUES, 200 + 150 * (queue % 4));
    return study;
}

/* A million tasks that end at scattered times, in `entries` lines a job. They ask for more than the
 * cluster has. */
static Text tasks(int entries, Text study)
{
    Text trace = {0};
    for (int job = 0; job < 1000000 / TASKS_PER_JOB; job++) {
        text_printf(&trace,
                    "{\"job.start.ms\": %d, \"job.queue.name\": \"q%d\", \"job.user\": \"u%d\", "
                    "\"job.tasks\": [",
                    job * 701, job * 37 % QUEUES, job % 7);
        for (int entry = 0; entry < entries; entry++)
            text_printf(&trace,
                        "%s{\"count\": %d, \"container.duration.ms\": %d, "
                        "\"container.memory-mb\": %d}\n",
                        entry ? "," : "", TASKS_PER_JOB / entries,
                        60000 + (job * 7919 + entry * 104729) % 480000, 1024 * (1 + job % 3));
        text_add(&trace, "]}\n");
    }
    write_file("trace.json", trace.bytes);
    text_free(&trace);
    text_add(&study, "\n  job_trace: trace.json\n");
    return study;
}

/* Each job has a master, a ps and 8 workers, and a line of its own in the study. */
static Text listed(int jobs, const char *properties)
{
    Text study = cluster(properties);
    text_add(&study, "\n  jobs:\n");
    for (int job = 0; job < jobs; job++)
        text_printf(&study,
                    "    - {type: TENSORFLOW, queue: q%d, submit: %ds, duration: %ds, "
                    "worker: {count: 8}, ps: {count: 1}}\n",
                    job * 37 % QUEUES, job, 600 + job * 7919 % 3600);
    return study;
}

/* One user's whole backlog is ahead of the other's, and each is at its own master limit. */
static Text two_backlogs(void)
{
    Text study = cluster("    root.q0.maximum-applications: 1000000\n");
    text_add(&study, "\n  jobs:\n");
    for (int user = 0; user < 2; user++)
        text_printf(
            &study,
            "    - {queue: q0, user: u%d, duration: {mean: 5m, sd: 2m}, worker: {count: 9}, "
            "arrivals: {count: 50000}}\n",
            user);
    return study;
}

static Text small_jobs(void)
{
    Text study = cluster("");
    text_add(&study, "\n  jobs:\n");
    for (int queue = 0; queue < QUEUES; queue++)
        text_printf(&study,
                    "    - {queue: q%d, duration: {mean: 10m, sd: 5m}, worker: {memory_mb: 8192}, "
                    "arrivals: {count: 5000, gap: {distribution: exponential, mean: 8s}}}\n",
                    queue);
    return study;
}

static Text small_jobs_listed(void)
{
    Text study = cluster("");
    text_add(&study, "\n  jobs:\n");
    for (int job = 0; job < 500000; job++)
        text_printf(&study,
                    "    - {queue: q%d, submit: %dms, duration: %ds, worker: {memory_mb: 8192}}\n",
                    job * 37 % QUEUES, job * 80, 300 + job % 600 * 7919 % 600);
    return study;
}

/* Every request goes to all of them. */
static Text ten_subclusters(void)
{
    Text study = cluster_of(100, "");
    text_add(&study, "\n  federation:\n    subclusters:");
    for (int subcluster = 0; subcluster < 10; subcluster++)
        text_printf(&study, "\n      s%d: {}", subcluster);
    return study;
}

static Text two_jobs_apart(const char *gap)
{
    Text study = cluster(PREEMPTION);
    text_printf(&study, "\n  jobs: {queue: q0, duration: 1h, arrivals: {count: 2, gap: %s}}\n",
                gap);
    return study;
}

void bench_yarn(void)
{
    measure("100,000 containers of training jobs", training(1000, ""), NULL);
    measure("a million containers of training jobs", training(10000, ""), goal);
    measure("ten million", training(100000, ""), "about ten times that");
    measure("a million, dominant calculator and preemption", training(10000, PREEMPTION DOMINANT),
            goal);
    measure("a million, in 100,000 jobs listed one by one", listed(100000, ""), goal);
    measure("those jobs with preemption", listed(100000, PREEMPTION), goal);
    measure("a million, in 500,000 jobs of one worker", small_jobs(), goal);
    measure("a million, in two users' backlogs", two_backlogs(), goal);
    measure("a million SLS tasks in overload", tasks(10, cluster("")), goal);
    measure("the same with preemption", tasks(10, cluster(PREEMPTION)), goal);
    measure("the same without, each task written out", tasks(TASKS_PER_JOB, cluster("")), goal);
    measure("a million SLS tasks, broadcast over ten sub-clusters", tasks(10, ten_subclusters()),
            goal);
    measure("a million, in 500,000 jobs listed one by one", small_jobs_listed(), goal);
    measure("two jobs, two hours apart", two_jobs_apart("2h"), NULL);
    measure("two jobs, ten years apart", two_jobs_apart("3650d"), "the same");
}
