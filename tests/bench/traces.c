/* `tirasim trace` on each form of file. TIRASIM_TRACE_MB sets their size. */
#include "tests/bench/bench.h"

#include "base/digest.h"

#include <stdio.h>
#include <time.h>
#include <zlib.h>

enum { USUAL_MB = 64 };

static const long START_S = 1700000000;

/* Each form adds its `n`th record. */
typedef void Writer(Text *text, long n);

static long noise(long n, long range)
{
    return (long)(mix64((uint64_t)n) % (uint64_t)range);
}

static void add_date(Text *text, long seconds)
{
    char date[32];
    struct tm fields;
    strftime(date, sizeof date, "%F %T", gmtime_r(&(time_t){START_S + seconds}, &fields));
    text_add(text, date);
}

static void status_line(Text *text, long n)
{
    add_date(text, n);
    text_printf(
        text, ":114 %ld sec: %ld operations; 5012.5 current ops/sec; est completion in 3 minutes ",
        n, 5000 * n + noise(n, 900));
    for (int group = 0; group < 2; group++)
        text_printf(text,
                    "[%s: Count=%ld, Max=%ld, Min=210, Avg=812.4, 90=1200, 99=3100, 99.9=8000, "
                    "99.99=9007] ",
                    group ? "UPDATE" : "READ", 2000 + noise(n + group, 999), 9007 + noise(n, 9999));
    text_add(text, "\n");
}

static void old_status_line(Text *text, long n)
{
    text_printf(
        text, " %ld sec: %ld operations; 480.5 current ops/sec; [READ AverageLatency(us)=812.4]\n",
        n, 500 * n + noise(n, 90));
}

static void go_block(Text *text, long n)
{
    static const char *const names[] = {"READ  ", "TOTAL ", "UPDATE"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        text_printf(text,
                    "%s - Takes(s): %ld.0, Count: %ld, OPS: 2450.0, Avg(us): 1241, Min(us): 9, "
                    "Max(us): 23423, 50th(us): 1363, 90th(us): 2451, 99th(us): 4000\n",
                    names[i], n + 1, 2000 * (n + 1) + noise(n, 900));
}

static void raw_row(Text *text, long n)
{
    text_printf(text, "%s,%ld,%ld\n", n % 20 ? "READ" : "UPDATE", START_S * 1000 + n / 4,
                noise(n, 9000));
}

static void summary_row(Text *text, long n)
{
    if (n == 0)
        text_add(text, "[OVERALL], RunTime(ms), 60000\n[OVERALL], Throughput(ops/sec), 500\n");
    text_printf(text, "[READ], %ld, %ld.25\n", 1000 * n, noise(n, 900));
}

static void summary_object(Text *text, long n)
{
    static const char form[] =
        "{\n  \"metric\" : \"%s\",\n  \"measurement\" : \"%s\",\n  \"value\" : %ld.0\n} ";
    char window[32];
    snprintf(window, sizeof window, "%ld", 1000 * n);
    const char *overall = n == 0 ? "RunTime(ms)" : "Throughput(ops/sec)";
    text_printf(text, form, n < 2 ? "OVERALL" : "READ", n < 2 ? overall : window,
                500 + noise(n, 900));
}

static void short_row(Text *text, long n)
{
    text_printf(text, "%s%ld,%ld\n", n ? "" : "time_s,ops_per_s\n", n, noise(n, 9000));
}

static void dated_row(Text *text, long n)
{
    text_add(text, n ? "" : "timestamp;count\n");
    add_date(text, n);
    text_printf(text, ";%ld,5\r\n", noise(n, 9000));
}

static void quoted_row(Text *text, long n)
{
    text_printf(text, "%s\"%ld\",\"%ld\"\n", n ? "" : "time_s,ops_per_s\n", n, noise(n, 9000));
}

static void precise_row(Text *text, long n)
{
    text_printf(text, "%s%ld,%.17g\n", n ? "" : "time_s,ops_per_s\n", n,
                (double)noise(n, 90000) / 7);
}

static void shuffled_row(Text *text, long n)
{
    text_printf(text, "%s%ld,%ld\n", n ? "" : "time_s,ops_per_s\n",
                n * 7919 % 1000003 + n / 1000003 * 1000003, noise(n, 9000));
}

/* Fifty requests a second, each logged up to a second late. */
static long request_ms(long n)
{
    return 20 * n + noise(n, 1000);
}

static void access_line(Text *text, long n)
{
    char date[32];
    strftime(date, sizeof date, "%d/%b/%Y:%T",
             gmtime_r(&(time_t){START_S + request_ms(n) / 1000}, &(struct tm){0}));
    text_printf(text,
                "192.0.2.%ld - - [%s +0100] \"%s /item/%ld HTTP/1.1\" 200 %ld \"-\" \"demo/1.0\"\n",
                noise(n, 250), date, n % 5 ? "GET" : "POST", noise(n, 900), noise(n, 9000));
}

static const char *const k6_metrics[] = {"http_reqs",        "http_req_duration",
                                         "http_req_blocked", "http_req_waiting",
                                         "http_req_failed",  "data_sent"};

static void k6_row(Text *text, long n)
{
    long metrics = COUNT_OF(k6_metrics);
    text_printf(text,
                "%s%s,%ld,1.000000,,GET,http://shop.example.org/item,HTTP/1.1,default,200,,\n",
                n ? ""
                  : "metric_name,timestamp,metric_value,check,method,name,proto,scenario,status,"
                    "extra_tags,metadata\n",
                k6_metrics[n % metrics], START_S + request_ms(n / metrics) / 1000);
}

static void k6_line(Text *text, long n)
{
    long metrics = COUNT_OF(k6_metrics), ms = request_ms(n / metrics);
    text_printf(text, "{\"metric\":\"%s\",\"type\":\"Point\",\"data\":{\"time\":\"",
                k6_metrics[n % metrics]);
    add_date(text, ms / 1000);
    text_printf(text,
                ".%03ld417+01:00\",\"value\":1,\"tags\":{\"group\":\"\",\"method\":\"GET\","
                "\"name\":\"http://shop.example.org/item\",\"status\":\"200\"}}}\n",
                ms % 1000);
}

static void jmeter_row(Text *text, long n)
{
    text_printf(
        text, "%s%ld,%ld,Home,200,%s,Users 1-%ld,true,%ld,http://shop.example.org/\n",
        n ? ""
          : "timeStamp,elapsed,label,responseCode,responseMessage,threadName,success,bytes,URL\n",
        START_S * 1000 + request_ms(n), noise(n, 900),
        n % 4 ? "OK" : "\"Number of samples in transaction : 3, number of failing samples : 0\"",
        noise(n, 50), noise(n, 9000));
}

static void inference_row(Text *text, long n)
{
    text_add(text, n ? "" : "TIMESTAMP,ContextTokens,GeneratedTokens\n");
    add_date(text, request_ms(n) / 1000);
    text_printf(text, ".%03ld0000,%ld,%ld\n", request_ms(n) % 1000, noise(n, 7000), noise(n, 400));
}

static void newest_first_row(Text *text, long n)
{
    text_add(text, n ? "" : "TIMESTAMP,ContextTokens,GeneratedTokens\n");
    inference_row(text, 100000000 - n);
}

/* Each in a window of its own. */
static void sparse_time(Text *text, long n)
{
    text_printf(text, "%ld\n", START_S + 20 * n + noise(n, 10));
}

static void labelled_row(Text *text, long n)
{
    text_printf(text, "%s%ld,web-%ld,%ld\n", n ? "" : "time,pod,ops_per_s\n", START_S + n / 20 * 15,
                n % 20, noise(n, 9000));
}

static void wide_row(Text *text, long n)
{
    text_printf(text, n ? "f%ld" : "HashFunction", n);
    for (long minute = 1; minute <= 1440; minute++)
        text_printf(text, ",%ld", n ? noise(n * minute, 12) : minute);
    text_add(text, "\n");
}

static void sysbench_line(Text *text, long n)
{
    text_printf(text,
                "[ %lds ] thds: 8 tps: 50.00 qps: 1000.00 (r/w/o: %ld.25/200.00/100.00) lat "
                "(ms,95%%): 17.02 err/s: 0.00 reconn/s: 0.00\n",
                n + 1, noise(n, 900));
}

/* Returns the size before compression. `mode` is zlib's. */
static double write_trace(const char *path, const char *mode, Writer *write, double megabytes)
{
    gzFile file = gzopen(path, mode);
    Text text = {0};
    double written = 0;
    for (long n = 0; written < megabytes * 1e6; text_clear(&text)) {
        while (text.length < 1 << 16)
            write(&text, n++);
        written += gzwrite(file, text.bytes, (unsigned)text.length);
    }
    gzclose(file);
    text_free(&text);
    return written;
}

void bench_traces(void)
{
    static const struct {
        const char *name;
        Writer *write;
        bool compressed;
        const char *goal, *option;
    } forms[] = {
        {"YCSB status lines", status_line},
        {"YCSB status lines, gzip", status_line, true},
        {"YCSB status lines without counts", old_status_line},
        {"go-ycsb reports", go_block},
        {"raw measurements", raw_row},
        {"raw measurements, gzip", raw_row, true},
        {"summary with a time series", summary_row},
        {"summary as JSON", summary_object},
        {"table of short rows", short_row},
        {"table of short rows, gzip", short_row, true},
        {"table of short rows, shuffled", shuffled_row},
        {"table with dates and decimal commas", dated_row},
        {"table with quoted cells", quoted_row},
        {"table with 17 digits", precise_row},
        {"access log", access_line},
        {"access log, gzip", access_line, true},
        {"k6 as CSV", k6_row},
        {"k6 as JSON lines", k6_line, .goal = "at least 50"},
        {"JMeter as CSV", jmeter_row},
        {"requests with dates and tokens", inference_row},
        {"the same newest first, read twice", newest_first_row},
        {"20 series as rows", labelled_row, .option = "--set=series=sum"},
        {"bare Unix times, 20 s apart", sparse_time, .goal = "at least 50",
         .option = "--set=unit=per_request"},
        {"a column for each minute", wide_row},
        {"sysbench reports", sysbench_line},
    };
    double megabytes = USUAL_MB;
    const char *chosen = getenv("TIRASIM_TRACE_MB");
    if (chosen && !parse_number(chosen, &megabytes))
        megabytes = USUAL_MB;
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        double bytes =
            write_trace("trace", forms[i].compressed ? "w1" : "wT", forms[i].write, megabytes);
        Cost cost = bench_command(
            (const char *const[]){PROGRAM, "trace", "trace", forms[i].option, NULL}, NULL);
        bench_report(formatted("%s, %g MB", forms[i].name, megabytes), bytes / 1e6 / cost.cpu_s,
                     "MB/s", forms[i].goal ? forms[i].goal : "at least 100", cost);
    }
    remove("trace");
}
