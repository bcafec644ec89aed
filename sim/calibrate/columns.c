#include "sim/calibrate/columns.h"

#include <ctype.h>

const char *const field_names[] = {
    "vms",   "offered",  "throughput",   "latency",        "read_fraction",
    "cpus",  "cpu_use",  "read_latency", "update_latency", "time",
    "users", "requests", "backlog",      "ordered",        NULL};

const char *const field_metrics[] = {
    "number_of_VMs",  "incoming_load", "total_throughput", "total_latency",  "%_read_load",
    "number_of_CPUs", "%_CPU_usage",   "read_latency",     "update_latency", "time_s",
    "users",          "requests",      "backlog",          "ordered"};

static const char *const meanings[FIELD_COUNT] = {
    [FIELD_VMS] = "The VMs in service. It is required, but with `--replay` a column of `cpus` will "
                  "do instead.",
    [FIELD_OFFERED] = "The offered load, in operations per second. It is required, but with "
                      "`--replay` a column of `users` or a file of the load will do instead.",
    [FIELD_THROUGHPUT] =
        "The operations served per second. It is required, except with `--replay`.",
    [FIELD_LATENCY] = "The mean latency, in ms unless the heading or `--latency-unit` gives a "
                      "unit. It is required, but with `--replay` some rows may lack it.",
    [FIELD_READ_FRACTION] = "The share of reads, which gives the cost of writes. It is read as "
                            "percent if any value is above 1.5.",
    [FIELD_CPUS] = "The CPUs of one VM. With `--replay` they may be fractional.",
    [FIELD_CPU_USE] = "The CPU use in percent, which gives the profile's `cpu_use`.",
    [FIELD_READ_LATENCY] = "The mean latency of reads.",
    [FIELD_UPDATE_LATENCY] =
        "The mean latency of writes. With that of reads, it gives `writes.latency_ratio`.",
    [FIELD_TIME] = "The row's time, in any form that a table of load may have.",
    [FIELD_USERS] = "The number of users, in place of the offered load.",
    [FIELD_REQUESTS] = "The requests that ended since the row before, in place of the throughput.",
    [FIELD_BACKLOG] = "The requests that are waiting at the row's time.",
    [FIELD_ORDERED] = "The size that the autoscaler had asked for.",
};

/* Phrases that show what a column holds, the most telling first. A bare "CPU" is not among them: it
 * is as often idle time, or the host's. */
static const char *const *const keywords[FIELD_COUNT] = {
    [FIELD_VMS] = (const char *const[]){"serving vms", "vms", "nodes", "servers", "instances",
                                        "workers", "machines", "replicas", "pods", "cluster size",
                                        "node count", "vm count", "size", "state", "n", NULL},
    [FIELD_OFFERED] = (const char *const[]){"offered", "lambda", "λ", "target", "incoming",
                                            "demand", "arrival", "requested", "load", NULL},
    [FIELD_THROUGHPUT] =
        (const char *const[]){"throughput", "served", "achieved", "goodput", "completed", "tput",
                              "ops s", "ops sec", "ops per s", "ops per sec", "ops per second",
                              "qps", "rps", "tps", NULL},
    [FIELD_LATENCY] = (const char *const[]){"latency", "response time", "lat", NULL},
    [FIELD_READ_FRACTION] = (const char *const[]){"read fraction", "read proportion", "read share",
                                                  "readproportion", "read percent", NULL},
    [FIELD_CPUS] = (const char *const[]){"cpus", "vcpus", "cores", NULL},
    [FIELD_CPU_USE] = (const char *const[]){"cpu usage", "cpu use", "cpu percent", "cpu util",
                                            "cpu utilisation", "cpu utilization", NULL},
    [FIELD_READ_LATENCY] = (const char *const[]){"read latency", NULL},
    [FIELD_UPDATE_LATENCY] = (const char *const[]){"update latency", "write latency", NULL},
    [FIELD_TIME] = (const char *const[]){"timestamp", "datetime", "date", "time", "elapsed", "t",
                                         "seconds", "minute", "minutes", NULL},
    [FIELD_USERS] = (const char *const[]){"users", "vus", "user count", NULL},
    [FIELD_REQUESTS] = (const char *const[]){"request count", NULL},
    [FIELD_BACKLOG] = (const char *const[]){"backlog", "queue length", "queue depth", NULL},
    [FIELD_ORDERED] = (const char *const[]){"desired", "ordered", "wanted", NULL},
};

/* A heading with one of these holds something other than a mean over all requests. */
static const char *const statistics[] = {"p",     "percentile", "th",  "median", "max",
                                         "min",   "sd",         "std", "stddev", "read",
                                         "write", "update",     "cpu", "next",   NULL};

static void add_phrases(const char *const *phrases, Text *words)
{
    for (const char *const *phrase = phrases; *phrase; phrase++)
        text_printf(words, "%s`%s`", phrase == phrases ? "" : phrase[1] ? ", " : " or ", *phrase);
}

void column_describe(Field field, Text *words)
{
    text_printf(words, "%s%s The heading is `%s`, or contains ", meanings[field],
                field == FIELD_TIME     ? " Only `--replay` reads it, and requires it."
                : field >= FIELD_STEADY ? " Only `--replay` reads it."
                                        : "",
                field_metrics[field]);
    add_phrases(keywords[field], words);
    text_add(words, ".");
}

void column_describe_statistics(Text *words)
{
    text_add(words, "`vms`, `offered`, `throughput` and `latency` are not looked for under a "
                    "heading with the word ");
    add_phrases(statistics, words);
    text_add(words, ". Digits separate words, so this rules out `p99` and `95th`.");
}

typedef struct {
    char text[256];
} Phrase;

/* "avgLatency(ms)" becomes " avg latency ms ". */
static Phrase words_of(const char *heading)
{
    Phrase words = {" "};
    size_t length = 1;
    unsigned char last = ' ';
    for (; *heading && length + 4 < sizeof words.text; heading++) {
        unsigned char next = (unsigned char)*heading;
        bool is_letter = isalpha(next) || next >= 0x80;
        if ((!is_letter || (islower(last) && isupper(next))) && words.text[length - 1] != ' ')
            words.text[length++] = ' ';
        if (is_letter)
            words.text[length++] = (char)tolower(next);
        last = next;
    }
    words.text[length] = ' ';
    return words;
}

static bool mentions(const char *heading, const char *phrase)
{
    Phrase words = words_of(heading);
    for (const char *at = words.text; (at = strstr(at, phrase)); at++)
        if (at[-1] == ' ' && at[strlen(phrase)] == ' ')
            return true;
    return false;
}

static bool mentions_any(const char *heading, const char *const *phrases)
{
    while (*phrases && !mentions(heading, *phrases))
        phrases++;
    return *phrases;
}

Time column_time_unit(const char *heading)
{
    if (mentions_any(heading, (const char *const[]){"ns", "nanoseconds", NULL}))
        return 1;
    if (mentions_any(heading, (const char *const[]){"us", "µs", "μs", "usec", "micros",
                                                    "microseconds", NULL}))
        return MICROSECOND;
    if (mentions_any(heading, (const char *const[]){"s", "sec", "secs", "seconds", NULL}))
        return SECOND;
    return MILLISECOND;
}

int column_named(const Rows *rows, const char *name, Error *error)
{
    int column = rows_find(rows, name);
    if (column >= 0)
        return column;
    const Layout *layout = rows_layout(rows);
    Suggestion suggestion = {name};
    for (size_t i = 0; i < layout->column_count; i++)
        suggestion_offer(&suggestion, layout->columns[i].heading);
    if (suggestion.nearest && *suggestion.nearest)
        error_set(error, rows_origin(rows), "there is no column '%s'; the nearest is '%s'", name,
                  suggestion.nearest);
    else
        error_set(error, rows_origin(rows), "there is no column '%s'", name);
    return -1;
}

static bool is_taken(const int columns[FIELD_COUNT], int column)
{
    for (Field field = 0; field < FIELD_COUNT; field++)
        if (columns[field] == column)
            return true;
    return false;
}

static bool find_by_keywords(const Rows *rows, Field field, int columns[FIELD_COUNT], Error *error)
{
    const Layout *layout = rows_layout(rows);
    for (const char *const *keyword = keywords[field]; *keyword && columns[field] < 0; keyword++) {
        for (int i = 0; i < (int)layout->column_count; i++) {
            const char *heading = layout->columns[i].heading;
            if (is_taken(columns, i) || !mentions(heading, *keyword) ||
                (field < FIELD_REQUIRED && mentions_any(heading, statistics)))
                continue;
            if (columns[field] >= 0)
                return fail_at(error, rows_origin(rows),
                               "both '%s' and '%s' could hold %s; choose with --column %s=HEADING",
                               layout->columns[columns[field]].heading, heading, field_names[field],
                               field_names[field]);
            columns[field] = i;
        }
    }
    return true;
}

static bool is_left_out(const Selection *selection, Field field)
{
    const char *name = selection->columns[field];
    bool is_load = field == FIELD_OFFERED || field == FIELD_USERS;
    return (name && same_text(name, "none")) || (is_load && selection->load) ||
           (field >= FIELD_STEADY && !selection->over_time);
}

static bool is_lacking(const Selection *selection, const int columns[FIELD_COUNT], Field field)
{
    if (columns[field] >= 0)
        return false;
    if (!selection->over_time)
        return field < FIELD_REQUIRED;
    return field == FIELD_TIME || field == FIELD_LATENCY ||
           (field == FIELD_VMS && columns[FIELD_CPUS] < 0) ||
           (field == FIELD_OFFERED && columns[FIELD_USERS] < 0 && !selection->load);
}

bool columns_identify(const Rows *rows, const Selection *selection, int columns[FIELD_COUNT],
                      Error *error)
{
    for (Field field = 0; field < FIELD_COUNT; field++) {
        const char *name = selection->columns[field];
        columns[field] = -1;
        if (is_left_out(selection, field))
            continue;
        columns[field] =
            name ? column_named(rows, name, error) : rows_find(rows, field_metrics[field]);
        if (name && columns[field] < 0)
            return false;
    }
    /* The size that was ordered goes first, or "desired replicas" would pass for the size. */
    for (Field i = 0; i < FIELD_COUNT; i++) {
        Field field = (FIELD_ORDERED + i) % FIELD_COUNT;
        if (!is_left_out(selection, field) && !find_by_keywords(rows, field, columns, error))
            return false;
    }
    for (Field field = 0; field < FIELD_COUNT; field++)
        if (is_lacking(selection, columns, field))
            return fail_at(error, rows_origin(rows),
                           "no heading says that its column holds %s%s; name one with --column "
                           "%s=HEADING, or by its number%s",
                           field == FIELD_LATENCY ? "the mean " : "", field_names[field],
                           field_names[field],
                           field == FIELD_OFFERED && selection->over_time
                               ? ", or give the load's file with --load or --users"
                               : "");
    return true;
}
