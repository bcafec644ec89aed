/* What the logs in tests/data/ycsb/ do not show. */
#include "tests/support/loads.h"

#include "sim/core/random.h"

static const Load *log_of(const char *content)
{
    return load_of(trace_block(content, ""));
}

static void the_mix_follows_the_intervals(void **state)
{
    const Load *load = log_of("10 sec: 100 operations; [READ: Count=90] [UPDATE: Count=10]\n"
                              "10 sec: 100 operations; [READ: Count=90] [UPDATE: Count=10]\n"
                              "20 sec: 200 operations; [HdrREAD: Count=20]\n"
                              "[BucketREAD AverageLatency(us)=1] [HdrINSERT: Count=60]\n"
                              "[BucketINSERT AverageLatency(us)=1] [HdrIntended-READ: Count=20] "
                              "[HdrDELETE-FAILED: Count=20]\n");
    assert_close(demand_at(load, 0).read_fraction, 0.9, 1e-12);
    assert_close(demand_at(load, 10 * SECOND).read_fraction, 0.2, 1e-12);
    assert_close(load_read_fraction(load), 0.55, 1e-12);
}

static void each_run_takes_the_mix_of_its_own_summary(void **state)
{
    const Load *load =
        log_of(" 0 sec: 0 operations;\n 10 sec: 50 operations;\n[INSERT], Operations, 50\n"
               " 0 sec: 0 operations;\n 10 sec: 150 operations;\n[READ],Operations,150\n");
    assert_string_equal(pieces_of(load), "5 until 10, 15 until 20");
    assert_true(demand_at(load, 0).read_fraction == 0 &&
                demand_at(load, 10 * SECOND).read_fraction == 1);
}

static void summaries_keep_their_groups_whichever_comes_first(void **state)
{
    static const char overall[] =
        "[OVERALL], RunTime(ms), 1000\n[OVERALL], Throughput(ops/sec), 5\n";
    static const char reads[] = "[READ], Operations, 5\n", writes[] = "[UPDATE], Operations, 5\n";
    const Load *loads[] = {log_of(formatted("%s%s%s%s", overall, reads, overall, writes)),
                           log_of(formatted("%s%s%s%s", reads, overall, writes, overall))};
    for (size_t i = 0; i < COUNT_OF(loads); i++)
        assert_true(demand_at(loads[i], 0).read_fraction == 1 &&
                    demand_at(loads[i], SECOND).read_fraction == 0);
}

static void tiramolas_fork_gives_the_offered_load(void **state)
{
    assert_string_equal(
        pieces_of(
            log_of(" 0 sec:  lamda: 2000\n"
                   " 5 sec: 1500 ops/sec;   lambda 2000  [READ AverageLatency(us)=9120.5]\n"
                   " 10 sec: 2041 ops/sec;   lambda 2010  [READ AverageLatency(us)=9120.5]\n")),
        "2000 until 5, 2010 until 10");
}

static void every_style_of_go_ycsb_reads_the_same(void **state)
{
    static const char *const styles[] = {
        "READ   - Takes(s): 10.0, Count: 100, OPS: 1, 50th(us): 1\n"
        "TOTAL  - Takes(s): 10.0, Count: 100, OPS: 1, 50th(us): 1\n"
        "INSERT - Takes(s): 9.9, Count: 50, OPS: 1, 50th(us): 1\n"
        "READ   - Takes(s): 20.0, Count: 250, OPS: 1, 50th(us): 1\n"
        "READ_ERROR - Takes(s): 2.0, Count: 50, OPS: 1, 50th(us): 1\n"
        "INSERT - Takes(s): 20.1, Count: 60, OPS: 1, 50th(us): 1\n", /* and then cut short */

        "UPDATE - Takes(s): 10.0, Count: 0, OPS: 1\nREAD - Takes(s): 10.0, Count: 100, OPS: 1\n"
        "READ - Takes(s): 20.0, Count: 300, OPS: 1\nUPDATE - Takes(s): 20.0, Count: 50, OPS: 1\n",

        "+---+\n| OPERATION | TAKES(S) | COUNT |\n+---+\n| READ | 10.0 | 100 |\n+---+\n"
        "| OPERATION | TAKES(S) | COUNT |\n| READ | 20.0 | 300 |\n| UPDATE | 9.0 | 50 |\n",

        "[{\"Count\":\"100\",\"Operation\":\"READ\",\"Takes(s)\":\"10.0\"}]\n"
        "[{\"Count\":\"300\",\"Operation\":\"READ\",\"Takes(s)\":\"20.0\"},"
        "{\"Count\":\"50\",\"Operation\":\"UPDATE\",\"Takes(s)\":\"9.0\"}]\n",
    };
    for (size_t i = 0; i < COUNT_OF(styles); i++) {
        const Load *load = log_of(styles[i]);
        assert_string_equal(pieces_of(load), "10 until 10, 25 until 20");
        assert_close(demand_at(load, 10 * SECOND).read_fraction, 0.8, 1e-12);
    }
}

static void raw_rows_count_from_the_earliest(void **state)
{
    assert_string_equal(pieces_of(log_of("operation,timestamp_us,latency_us\n"
                                         "READ,1650000001400000,5\nREAD,1650000003600000,5\n"
                                         "TOTAL,1650000001400000,5\nUPDATE,1650000000500000,5\n")),
                        "2 until 1, 0 until 2, 0 until 3, 1 until 4");
    assert_contains(
        refusal_as(&setting_load, trace_block("READ,1650000001400,5\nREAD,1950000001400,5\n", "")),
        ":2: with this row, raw measurements span more than the limit");
}

static void clients_add_up_where_their_dates_put_them(void **state)
{
    write_file("a", "2022-05-01 09:00:00:000 0 sec: 0 operations;\n"
                    "2022-05-01 09:00:10:000 10 sec: 300 operations; [READ: Count=300]\n");
    write_file("b", "b2022-05-01 09:00:14:500 10 sec: 100 operations; [UPDATE: Count=100]\n");
    const Load *load = load_of("{trace: [b, a]}");
    assert_string_equal(pieces_of(load), "30 until 4.5, 40 until 10, 10 until 14.5");
    assert_close(demand_at(load, 5 * SECOND).read_fraction, 0.75, 1e-12);
    assert_string_equal(pieces_of(load_of("{trace: [a, b, a], offsets: [0s, 0s, 20s]}")),
                        "40 until 10, 0 until 20, 30 until 30");
}

static void a_short_last_interval_is_not_the_peak(void **state)
{
    static const char log[] = "10 sec: 100 operations;\n11 sec: 119 operations;\n";
    assert_string_equal(pieces_of(load_of(trace_block(log, "peak: 100"))),
                        "100 until 10, 190 until 11");
    assert_string_equal(pieces_of(load_of(trace_block(log, "from: 10s, peak: 100"))),
                        "100 until 1");
}

static void status_lines_are_found_after_any_amount_of_noise(void **state)
{
    Text log = {0};
    while (log.length < 3 << 20)
        text_add(&log, "WARN connection refused; retrying\r");
    text_add(&log, " 10 sec: 100 operations;\r");
    assert_string_equal(pieces_of(log_of(log.bytes)), "10 until 10");
    text_free(&log);
}

static void a_no_break_space_is_a_space(void **state)
{
    assert_string_equal(
        pieces_of(log_of("10\u00A0sec: 100 operations;\n20 sec: 300 operations;\n")),
        "10 until 10, 20 until 20");
}

enum { CLIENTS = 3, PERIOD_S = 10, MOST_S = 400 };

typedef struct {
    int start_s, length_s, rate;
    long operations, reported;
} Client;

typedef struct {
    bool dated, labelled, doubled, throttled, sequential;
} LogStyle;

static void print_status(Text *log, LogStyle style, Client *client, int index, int now_s,
                         Stream *stream)
{
    int elapsed = now_s - client->start_s, since = (elapsed - 1) % PERIOD_S + 1;
    const char *line = formatted(
        "%s%s %d sec: %ld operations; ", style.labelled ? formatted("c%d", index) : "",
        style.dated ? formatted("2026-03-02 14:%02d:%02d:000", now_s / 60, now_s % 60) : "",
        elapsed, client->operations);
    if (elapsed)
        line = formatted("%s%.2f current ops/sec; [READ AverageLatency(us)=%u]", line,
                         (double)(client->operations - client->reported) / since,
                         stream_below(stream, 1000000));
    client->reported = client->operations;
    for (int copy = 0; copy <= style.doubled; copy++)
        text_printf(log, "%s\n", line);
}

/* Adds each second's operations to `truth`. */
static void write_clients(Text *log, LogStyle style, Stream *stream, double *truth)
{
    Client clients[CLIENTS];
    for (int i = 0, end_s = 0; i < CLIENTS; i++) {
        int start_s = style.sequential   ? end_s
                      : style.dated && i ? (int)stream_below(stream, 20)
                                         : 0;
        clients[i] = (Client){start_s, 21 + (int)stream_below(stream, 90)};
        end_s = start_s + clients[i].length_s;
    }
    for (int now_s = 0; now_s < MOST_S; now_s++) {
        for (Client *client = clients; client < clients + CLIENTS; client++) {
            int elapsed = now_s - client->start_s;
            if (elapsed < 0 || elapsed > client->length_s)
                continue;
            if (elapsed % PERIOD_S == 0 || elapsed == client->length_s) {
                print_status(log, style, client, (int)(client - clients), now_s, stream);
                client->rate = style.throttled ? 500 : 100 + (int)stream_below(stream, 900);
            }
            if (elapsed < client->length_s) {
                client->operations += client->rate;
                truth[now_s] += client->rate;
            }
        }
    }
}

static void clients_in_one_log_add_up_and_runs_lie_end_to_end(void **state)
{
    for (uint64_t seed = 0; seed < 640; seed++) {
        Stream stream = stream_of((Seed){seed});
        LogStyle style = {seed & 1, seed & 2, seed & 4, seed & 8, seed & 16};
        double truth[MOST_S] = {0};
        Text log = {0};
        write_clients(&log, style, &stream, truth);
        const Load *load = log_of(log.bytes);
        for (int second = 0; second < MOST_S; second++)
            if (fabs(demand_at(load, second * SECOND).rate - truth[second]) > 1e-6)
                fail_msg("seed %d has %g at %d s, not %g", (int)seed,
                         demand_at(load, second * SECOND).rate, second, truth[second]);
        text_free(&log);
    }
}

static void a_loggers_prefix_or_a_new_clock_starts_no_run(void **state)
{
    assert_string_equal(
        pieces_of(
            log_of("[a1] 2026-10-25 02:59:50:000 0 sec: 0 operations;\n"
                   "[b2] 2026-10-25 02:00:00:000 10 sec: 100 operations; 10 current ops/sec;\n"
                   "[c3] 2026-10-25 02:00:10:000 20 sec: 300 operations; 20 current ops/sec;\n"
                   "[d4] 2026-10-25 02:00:10:500 20 sec: 310 operations; 20 current ops/sec;\n")),
        "10 until 10, 21 until 20");
}

static void a_short_run_is_not_the_peak_beside_a_longer_one(void **state)
{
    static const char run[] = "0 sec: 0 operations;\n1 sec: 190 operations;\n";
    assert_true(load_peak(log_of(run)) == 190);
    assert_true(load_peak(log_of(
                    formatted("%s0 sec: 0 operations;\n10 sec: 1000 operations;\n", run))) == 100);
}

static void ycsb_cpp_counts_from_the_start_of_each_run(void **state)
{
    const Load *load =
        log_of("2026-03-02 14:00:00 0 sec: 0 operations;\n"
               "2026-03-02 14:00:01 1 sec: 5 operations; [INSERT: Count=5 Max=1.00]\n"
               "2026-03-02 14:00:01 0 sec: 0 operations;\n"
               "2026-03-02 14:00:11 10 sec: 100 operations; [READ: Count=100 Max=1.00]\n"
               "2026-03-02 14:00:21 20 sec: 140 operations; [READ: Count=110 Max=1.00] "
               "[UPDATE-FAILED: Count=30 Max=1.00]\n");
    assert_string_equal(pieces_of(load), "5 until 1, 10 until 11, 4 until 21");
    assert_close(demand_at(load, 11 * SECOND).read_fraction, 0.25, 1e-12);
}

static void go_ycsbs_banner_ends_a_run_and_old_blocks_have_no_order(void **state)
{
    assert_string_equal(
        pieces_of(log_of(
            "INSERT - Takes(s): 5.0, Count: 50, OPS: 1\n***** properties *****\n"
            "UPDATE - Takes(s): 7.0, Count: 10, OPS: 1\nREAD - Takes(s): 10.0, Count: 190, OPS: 1\n"
            "READ - Takes(s): 20.0, Count: 400, OPS: 1\nINSERT - Takes(s): 2.0, Count: 50, OPS: 1\n"
            "UPDATE - Takes(s): 17.0, Count: 50, OPS: 1\n")),
        "10 until 5, 20 until 15, 30 until 25");
}

static void a_repeated_line_is_one_client_and_a_repeated_file_is_two(void **state)
{
    static const char start[] = "0 sec: 0 operations;\n",
                      line[] = "10 sec: 100 operations; [READ: Count=100, Avg=812.4]\n";
    assert_string_equal(pieces_of(log_of(formatted("%s%s%s%s", start, start, line, line))),
                        "10 until 10");
    write_file("one", formatted("%s%s", start, line));
    write_file("twin", read_file("one"));
    assert_string_equal(pieces_of(load_of("{trace: [one, twin]}")), "20 until 10");
    assert_string_equal(pieces_of(load_of("{trace: [one, one]}")), "20 until 10");
}

RUN_TESTS(TEST(a_repeated_line_is_one_client_and_a_repeated_file_is_two),
          TEST(clients_in_one_log_add_up_and_runs_lie_end_to_end),
          TEST(a_loggers_prefix_or_a_new_clock_starts_no_run),
          TEST(a_short_run_is_not_the_peak_beside_a_longer_one),
          TEST(ycsb_cpp_counts_from_the_start_of_each_run),
          TEST(go_ycsbs_banner_ends_a_run_and_old_blocks_have_no_order),
          TEST(a_no_break_space_is_a_space), TEST(the_mix_follows_the_intervals),
          TEST(each_run_takes_the_mix_of_its_own_summary),
          TEST(summaries_keep_their_groups_whichever_comes_first),
          TEST(tiramolas_fork_gives_the_offered_load), TEST(every_style_of_go_ycsb_reads_the_same),
          TEST(raw_rows_count_from_the_earliest), TEST(clients_add_up_where_their_dates_put_them),
          TEST(a_short_last_interval_is_not_the_peak),
          TEST(status_lines_are_found_after_any_amount_of_noise))
