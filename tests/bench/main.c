/* Usage: tirasim-bench [SUITE]... */
#include "tests/bench/bench.h"

#include <sys/wait.h>
#include <unistd.h>

#include <stdio.h>

enum { YARDSTICK_CUSTOMERS = 4000000, REPEATS = 3 };

static int by_customers(const void *a, const void *b)
{
    double difference = ((const Cost *)a)->customers - ((const Cost *)b)->customers;
    return (difference > 0) - (difference < 0);
}

static Finished run_or_exit(const char *const *words, const char *input)
{
    Finished finished = run_program(words, input);
    if (finished.status != 0) {
        fprintf(stderr, "%s exited with %d: %s", words[0], finished.status, finished.err);
        exit(1);
    }
    return finished;
}

Cost bench_command(const char *const *words, const char *input)
{
    const char *const yardstick[] = {build_path("tests/yardstick"),
                                     formatted("%d", YARDSTICK_CUSTOMERS), NULL};
    Cost costs[REPEATS];
    for (int i = 0; i < REPEATS; i++) {
        remove("bench.db");
        double customers_per_s = YARDSTICK_CUSTOMERS / run_or_exit(yardstick, NULL).cpu_s;
        Finished run = run_or_exit(words, input);
        costs[i] = (Cost){run.cpu_s * customers_per_s, run.cpu_s, run.wall_s, run.peak_mb};
    }
    qsort(costs, REPEATS, sizeof *costs, by_customers);
    return costs[REPEATS / 2];
}

Cost bench_study(const char *study)
{
    const char *const words[] = {PROGRAM,        "run",      write_file("bench.yaml", study),
                                 "-o",           "bench.db", "-j1",
                                 "--allow-code", NULL};
    return bench_command(words, NULL);
}

void bench_report(const char *name, double figure, const char *unit, const char *goal, Cost cost)
{
    printf(figure < 1000 ? "%-52s %10.3g" : "%-52s %10.0f", name, figure);
    printf(" %-22s %8.3f s %6.0f MB  %s\n", unit, cost.cpu_s, cost.peak_mb, goal ? goal : "");
    fflush(stdout);
}

typedef struct {
    const char *name;
    void (*run)(void);
} Suite;

#define BENCH_LIST(name) {#name, bench_##name},

static const Suite suites[] = {BENCH_SUITES(BENCH_LIST){0}};

static bool is_chosen(const Suite *suite, int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (same_text(argv[i], suite->name))
            return true;
    return argc == 1;
}

/* A program's peak memory counts from that of the process that started it. So each suite has a
 * process of its own, and what an earlier one held does not show in its figures. */
static bool run_suite(const Suite *suite)
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        suite->run();
        _exit(0);
    }
    int status = 0;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

int main(int argc, char **argv)
{
    scratch_enter();
    int count = 0;
    for (const Suite *suite = suites; suite->name; suite++) {
        if (is_chosen(suite, argc, argv)) {
            printf("%s%-52s %10s %-22s %10s %9s  %s\n", count++ ? "\n" : "", suite->name, "figure",
                   "", "CPU", "memory", "goal");
            if (!run_suite(suite))
                return 1;
        }
    }
    if (count >= argc - 1)
        return 0;
    fputs("Usage: tirasim-bench [SUITE]...\nSuites:", stderr);
    for (const Suite *suite = suites; suite->name; suite++)
        fprintf(stderr, " %s", suite->name);
    fputs("\n", stderr);
    return 2;
}
