#include "tests/support/loads.h"

#include "sim/core/random.h"
#include "sim/load/date.h"
#include "sim/load/table/cell.h"

#include <time.h>

static const LoadCase spellings[] = {
    {"time_s,ops_per_s\n0,1100.5\n60,200\n120,300\n", ""},
    {"\xEF\xBB\xBFtime_s,ops_per_s\r0,1100.5\r60,200\r120,300", ""},
    {"sep=;\nTime (s);Requests/s;\n0;1.100,5;\n60;200;\n120;300;\n;;\n", ""},
    {"t\tQPS\n0\t1 100,5\n60\t200\n120\t3e2\n", ""},
    {"# time   rate\n  0  1100.5\n 60     200\n# a note\n120\t\t300\n", ""},
    {"| time | throughput |\n|---|---|\n| 0 | 1100.5 |\n| 60 | 200 |\n| 120 | 300 |\n", ""},
    {"\"note\",\"rate\",\"time\"\n\"a,\nb\",\"1,100.5\",0\n,200,60\n,300,120\n", ""},
    {"Report\nExported,2026-03-02\nRows,3\n\ntime,rps\n0,1100.5\n60,200\ntime,rps\n120,"
     "300\nTotal,1600.5\n",
     ""},
    {"time,load\n(ms),(ops/s)\n0,1100.5\n60000,200\n120000,300\nSource: our proxy\n", ""},
    {",minute,count\n0,0,66030\n1,1,12000\n2,2,18000\n", ""},
    {"time,requests per minute,errors\n0,66030,1\n60,12000,0\n120,18000,2\n", ""},
    {"time,qps\n#0,99\n0,1100.5\n60,200\n120,300\n", ""},
    {"0,1100.5\n60,200\n120,300\n", "unit: per_second"},
    {"120,300\n0,1100.5\n60,200\n", "unit: per_second"},
    {"Load on Monday\n10 1100.5\n70 200\n130 300\n", "peak: 1100.5"},
    {"0.5,66030;\n1.5,12000;\n2.5,18000;\n", "unit: per_step, step: 1m"},
    {"ops_per_s\n1100,5\n200\n300\n", "step: 1m"},
    {"1100.5\n200\n300\n", "step: 1m, unit: per_second"},
    {"a,b,c\n7,1100.5,0\n7,200,60\n7,300,120\n", "column: B, time_column: 3, unit: per_second"},
    {"State\t\tLambda\t\tThroughput\t\tTime\n8\t\t1100.5\t\t9\t\t2014-07-21 22:46:17\t\tYes\n"
     "8\t\t200\t\t9\t\t2014-07-21 22:47:17\t\tNo\n8\t\t300\t\t9\t\t2014-07-21 22:48:17\t\tNo\n",
     ""},
    {"ts,qps\n1772323200.5,1100.5\n1772323260.5,200\n1772323320.5,300\n", ""},
    {"ts,qps\n1772323200000000000,1100.5\n1772323260000000000,200\n1772323320000000000,300\n", ""},
    {"time,qps\n202602282359,1100.5\n202603010000,200\n202603010001,300\n", ""},
    {"time,qps\n46082,1100.5\n46082.0006944,200\n46082.0013889,300\n", ""},
    {"time,qps\n,-\n2026-03-01 00:00,1100.5\n2026-03-01 00:01,200\n2026-03-01 00:02,300\n", ""},
    {"time,kops/s\n0,1.1005\n60,0.2\n120,0.3\n", ""},
    {"time,Requests (thousands)\n0,66.03\n60,12\n120,18\n", ""},
    {"time,hourly_rate\n0,3961800\n60,720000\n120,1080000\n", ""},
    {"time,qps\nSun Mar 29 01:59:00 CET 2026,1100.5\nSun Mar 29 03:00:00 CEST 2026,200\n"
     "2026-03-29 03:01+2,300\n",
     ""},
    {"time,qps\n23:59,1100.5\n00:00,200\n00:01,300\n", ""},
    {"time,qps\n2026-03-29T01:59+01:00,1100.5\n2026-03-29T03:00+02:00,200\n2026-03-29 01:01 "
     "UTC,300\n",
     ""},
    {"Date;Time;qps\n28.02.2026;23:59;1100,5\n01.03.2026;00:00;200\n01.03.2026;00:01;300\n", ""},
    {"time qps\n2026-03-01 00:00:00 1100.5\n2026-03-01 00:01:00 200\n2026-03-01 00:02:00 300\n",
     ""},
    {"time,qps\n3/12/26 11:59 PM,1100.5\n3/13/26 12:00 AM,200\n3/13/26 12:01 AM,300\n", ""},
    {"time,qps\n12/03/2026 23:58,1100.5\n12/03/2026 23:59,200\n13/03/2026 00:00,300\n", ""},
    {"time,qps\n3/1/2026 23:58,1100.5\n3/1/2026 23:59,200\n3/2/2026 0:00,300\n",
     "date_order: month_first"},
    {"time,qps\n3/1/2026 10:00,1100.5\n3/1/2026 10:01,200\n3/1/2026 10:02,300\n", ""},
    {"time,qps\n\"Mar 1, 2026 0:00\",1100.5\n1 March 2026 "
     "00:01,200\n01/Mar/2026:00:02:00,300\n",
     ""},
    {"time,qps\n0,1100.5\n60,200\n60,200\n120,300\n", ""},
    {"time,host,qps\n0,a,1100.5\n60,a,150\n120,a,300\n60,b,50\n", "duplicates: sum"},
    {"time,qps\n0,1100.5\n60,150\n60,250\n120,300\n", "duplicates: mean"},
    {" time | qps\n------+-----\n 0 | 1100.5\n 60 | 200\n 120 | 300\n(3 rows)\n", ""},
    {"+---+---+\n| t | qps |\n+---+---+\n| 0 | 1100.5 |\n| 60 | 200 |\n| 120 | 300 |\n+---+---+\n",
     ""},
    {"\"time\"\t\"qps\"\n\"1\"\t0\t1100.5\n\"2\"\t60\t200\n\"3\"\t120\t300\n", ""},
    {"      qps  time\n0  1100.5     0\n1   200.0    60\n2   300.0   120\n", ""},
    {"1100,5\n200,0\n300,0\n", "step: 1m, unit: per_second, decimal: comma"},
    {"0 1100,5\n60 200\n120 300\n", "unit: per_second, decimal: comma"},
    {"1100.5,1772323200\n200,1772323260\n300,1772323320\n", "unit: per_second"},
    {"time,requests_sec\n0,1100.5\n60,200\n120,300\n\nMax,1100.5\n", ""},
    {"time,ops_per_step,cache_hit_rate\n0,66030,1\n60,12000,1\n120,18000,1\n", ""},
    {"time,qps\n0 s,1100.5\n1m,200\n2 min,300\n", ""},
    {"time,qps\n00:01,300\n00:00,200\n23:59,1100.5\n", ""},
    {"time,qps\n26-03-31 23:59,1100.5\n26-04-01 00:00,200\n26-04-01 00:01,300\n",
     "date_order: year_first"},
    {"time,qps\n20260228T235900Z,1100.5\n2026-03-01T01:00+01:00[Europe/Paris],200\n"
     "Sun Mar 01 2026 01:01:00 GMT+0100 (Central European Standard Time),300\n",
     ""},
    {"time,qps\n\"Mar 1, 2026 @ 00:00:00.000\",1100.5\n2026-03-01t00:01,200\n20260301T0002,300\n",
     ""},
    {"time,qps\nMar  1 00:00:00,1100.5\nMar  1 00:01:00,200\nMar  1 00:02:00,300\n",
     "time_column: none, step: 1m"},
};

static void everyday_spellings_read_as_the_clean_table(void **state)
{
    for (const LoadCase *each = spellings; each < spellings + COUNT_OF(spellings); each++) {
        const char *pieces = pieces_of(load_of(trace_block(each->content, each->keys)));
        if (!same_text(pieces, "1100.5 until 60, 200 until 120, 300 until 180"))
            fail_msg("%s\nreads as %s", each->content, pieces);
    }
}

static void numbers_that_are_dates_are_not_taken_for_seconds(void **state)
{
    static const LoadCase cases[] = {
        {"time,qps\n20260228,1\n20260301,2\n", "", "1 until 86400, 2 until 172800"},
        {"timestamp,qps\n2026022823,1\n2026030100,2\n", "", "1 until 3600, 2 until 7200"},
        {"date,qps\n46082,1\n46082.25,2\n", "", "1 until 21600, 2 until 43200"},
        {"time,qps\n46082,1\n46082.25,2\n", "step: 6h", "1 until 21600, 2 until 43200"},
        {"time,qps\n46080,1\n46140,2\n", "", "1 until 60, 2 until 120"},
        {"date,qps\n13/01/24,1\n14/01/24,2\n13/01/25,3\n", "",
         "1 until 86400, 2 until 31622400, 3 until 31708800"},
        {"date,hour,qps\n2026-02-28,23,1\n2026-03-01,0,2\n", "", "1 until 3600, 2 until 7200"},
        {"time_s,qps\n20260228,1\n20260301,2\n", "", "1 until 73, 2 until 146"},
    };
    check_pieces(cases, COUNT_OF(cases));
}

static void gaps_carry_no_counts_and_hold_rates(void **state)
{
    static const char rows[] = "0,60\n60,\n120,120\n300,180\n360,240\n";
    assert_string_equal(
        pieces_of(load_of(trace_block(formatted("time,count\n%s", rows), ""))),
        "1 until 60, 0 until 120, 2 until 180, 0 until 300, 3 until 360, 4 until 420");
    assert_contains(warnings_given(), "2 gaps, 3m in all, the longest 2m from 3m after the start");
    assert_string_equal(pieces_of(load_of(trace_block(formatted("time,rate\n%s", rows), ""))),
                        "60 until 60, 60 until 120, 120 until 300, 180 until 360, 240 until 420");
    assert_string_equal(pieces_of(load_of(trace_block("time,rate\n0,\n60,200\n120,300\n", ""))),
                        "0 until 60, 200 until 120, 300 until 180");
}

static void what_is_ambiguous_names_the_key_that_settles_it(void **state)
{
    static const LoadCase cases[] = {
        {"time,value\n0,1\n60,2\n", "", "set 'unit'"},
        {"time,reads/s,writes/s\n0,1,2\n60,2,3\n", "", "'reads/s', 'writes/s'; set 'column'"},
        {"count\n1\n2\n", "", "set 'step'"},
        {"time,count\n0,1\n", "", "set 'step'"},
        {"1,5\n2,7\n3,9\n", "unit: per_step", "set 'step'"},
        {"time,qps\n46082,1\n46082.25,2\n46082.5,2\n", "", "spreadsheet's days; set 'step'"},
        {"timestamp,count\n46082,1\n46083,2\n", "", "spreadsheet's days; set 'step'"},
        {"date,count\n01/01/2024,1\n01/02/2024,1\n01/03/2024,2\n", "", ":3: no date shows whether"},
        {"time;count\n0;1.234\n60;2.345\n", "", ":2: '1.234' could have a decimal mark"},
        {"time,count\n0,\"1,234\"\n60,999\n", "", "set 'decimal'"},
        {"time,qps\n0,1\n0,2\n60,2\n", "",
         ":3: 1 of the rows repeat the time of another; set 'duplicates'"},
        {"date,count\n26-03-13,1\n26-03-14,2\n", "", "set 'date_order' to year_first"},
        {"time,qps\nMar  1 00:00:00,100\nMar  1 00:01:00,200\n", "", "set 'time_column' to none"},
        {"512,5\n130,2\n977,4\n131,1\n514,7\n978,2\n301,5\n303,9\n650,1\n652,3\n", "peak: 9",
         "set 'decimal'"},
        {"512;5\n130;2\n977;4\n131;1\n514;7\n978;2\n301;5\n303;9\n650;1\n652;3\n", "peak: 9",
         "set 'time_column'"},
        {"time,count\n0,1\n0,1\n60,2\n", "", "set 'duplicates'"},
        {"time,qps\n0,1\n60,2\n", "column: rate", "the table has only 'time', 'qps'"},
    };
    check_refusals(cases, COUNT_OF(cases));
}

static void a_faulty_row_is_refused_and_never_passed_over(void **state)
{
    static const char *const cases[][2] = {
        {"0,about 5\n60,2\n120,3\n", ":2: 'about 5' in column 2 is not a number"},
        {"0,1 MB/s\n60,2 MB/s\n", ":2: '1 MB/s' in column 2 is not a number"},
        {"0,1\n60,inf\n120,3\n", ":3: 'inf' in column 2"},
        {"0,1\n60,-2\n120,3\n", ":3: the load is negative"},
        {"soon,1\n60,2\n120,3\n", ":2: 'soon' in column 1"},
        {"0,1\n#REF!,2\n120,3\n", ":3: '#REF!' in column 1"},
        {"0,1\n,2\n120,3\n", ":3: this row has no time"},
        {"0,1\n60,2,5\n120,3\n", ":3: this row has more numbers than there are headings"},
        {"0,1\n60,2\n120,\"3\n180,4\n", ":4: a quote opens"},
        {"0,1\n60,2\n9e9,3\n", ":4: the time '9e9' is further"},
        {"2026-02-28,1\n2026-02-29,2\n2026-03-01,2\n", ":3: the time '2026-02-29'"},
        {"2026-02-28 10:00Z,1\n2026-02-28 11:00,2\n", "some rows have a zone"},
        {"13/01/2026,1\n01/14/2026,2\n", "is no date if the day comes first"},
        {"20:00,1\n03:00,2\n01:00,2\n", "out of order"},
        {"0,0\n60,0\n", "no load found"},
        {"", "no load found"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(
            refusal_as(&setting_load, trace_block(formatted("time,qps\n%s", cases[i][0]), "")),
            cases[i][1]);
}

static void shuffled_counts_with_gaps_keep_their_total(void **state)
{
    enum { ROWS = 3001 };
    Stream stream = stream_of((Seed){2});
    Text table = {0};
    double total = 0;
    text_add(&table, "time_ms,count\n");
    for (int i = 0; i < ROWS; i++) {
        int place = i * 1237 % ROWS;
        uint32_t count =
            stream_below(&stream, 5) || place == 0 || place == ROWS - 1 ? place + 1 : 0;
        if (count)
            text_printf(&table, "%d,%u\n", 1500 * place, count);
        total += count;
    }
    const Load *load = load_of(trace_block(table.bytes, "unit: per_step"));
    text_free(&table);
    assert_close(load_summarise(load).total_ops, total, 1e-12);
    assert_int_equal(load_length(load), ROWS * (1500 * MILLISECOND));
    for (int place = 0; place < ROWS; place++) {
        double count = 1.5 * demand_at(load, place * (1500 * MILLISECOND)).rate;
        assert_true(count == 0 || fabs(count - place - 1) < 1e-9);
    }
}

static void dates_and_numbers_agree_with_the_c_library(void **state)
{
    Stream stream = stream_of((Seed){3});
    for (int trial = 0; trial < 20000; trial++) {
        char text[64];
        time_t seconds = (time_t)(stream_uniform(&stream) * 9e9 - 2e9);
        strftime(text, sizeof text, trial % 2 ? "%FT%T" : "%a, %d %b %Y %I:%M:%S %p",
                 gmtime_r(&seconds, &(struct tm){0}));
        Date date;
        assert_true(parse_date(text, &date));
        assert_int_equal(date.days[DAY_FIRST] * DAY + date.clock, seconds * SECOND);

        double number = 0;
        snprintf(text, sizeof text, "%.*f", trial % 14, stream_uniform(&stream) * 1e5);
        assert_true(cell_number(text, DECIMAL_POINT, &number) && number == strtod(text, NULL));
    }
}

/* 500 rows of one kind, which is more than the layout is found from, and `count` of another. Each
 * %d in a row stands for its time. */
static const char *two_parts(const char *headings, const char *early, const char *late, int count)
{
    Text table = {0};
    text_add(&table, headings);
    for (int i = 0; i < 500 + count; i++) {
        const char *row = i < 500 ? early : late;
        text_add(&table, "\n");
        for (const char *mark; (mark = strstr(row, "%d")); row = mark + 2)
            text_printf(&table, "%.*s%d", (int)(mark - row), row, 10 * i);
        text_add(&table, row);
    }
    const char *text = formatted("%s\n", table.bytes);
    text_free(&table);
    return text;
}

static double last_rate(const char *table, const char *keys)
{
    const Load *load = load_of(trace_block(table, keys));
    return demand_at(load, load_length(load) - 1).rate;
}

static void columns_are_judged_by_all_their_rows(void **state)
{
    const char *idle = two_parts("time,total,value", "%d,0,7", "%d,%d,7", 1000);
    assert_near(last_rate(idle, ""), 1, 1e-9);
    assert_contains(load_summarise(load_of(trace_block(idle, "peak: 50"))).source,
                    "a running total in 'total'");
    assert_near(last_rate(two_parts("time,total,value", "%d,%d,7", "%d,4000,7", 1000), "peak: 7"),
                7, 0);
    assert_near(
        last_rate(two_parts("time,load,value", "%d,,7", "%d,3,7", 1000), "unit: per_second"), 3, 0);
    assert_near(last_rate(two_parts("time,web,value", "%d,,7", "%d,3 req/s,7", 1000), ""), 3, 0);
    assert_near(last_rate(two_parts("time,note,qps", "%d,,7", "%d,3,7", 1000), ""), 7, 0);
    assert_near(last_rate(two_parts("time,qps", "%d,", "%d,120 req/m", 50), ""), 2, 0);

    const LoadCase unclear[] = {
        {idle, "unit: per_second", "set 'column'"},
        {two_parts("time,total,value", "%d,0,7", "%d,%d,7", 50), "peak: 50",
         "'total' hardly ever falls"},
        {two_parts("time,total", "%d,0", "%d,%d", 50), "peak: 50", "'total' hardly ever falls"},
        {two_parts("time,a,b", "%d,,7", "%d,3,7", 50), "peak: 50", "any of 'a', 'b'"},
        {two_parts("time\tqps", "%d\t1.234", "%d\t987,5", 50), "", "set 'decimal'"},
    };
    check_refusals(unclear, COUNT_OF(unclear));
}

RUN_TESTS(TEST(columns_are_judged_by_all_their_rows),
          TEST(everyday_spellings_read_as_the_clean_table),
          TEST(numbers_that_are_dates_are_not_taken_for_seconds),
          TEST(gaps_carry_no_counts_and_hold_rates),
          TEST(what_is_ambiguous_names_the_key_that_settles_it),
          TEST(a_faulty_row_is_refused_and_never_passed_over),
          TEST(shuffled_counts_with_gaps_keep_their_total),
          TEST(dates_and_numbers_agree_with_the_c_library))
