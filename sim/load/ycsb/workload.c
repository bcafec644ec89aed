#include "sim/load/ycsb/workload.h"

#include "sim/load/trace_file.h"

#include <ctype.h>

/* The properties that bear on the load. */
typedef enum {
    READS,
    UPDATES,
    INSERTS,
    SCANS,
    READ_MODIFY_WRITES,
    DISTRIBUTION,
    RECORDS,
    OPERATIONS,
    MOST_SECONDS,
    TARGET,
    HOT_DATA,
    HOT_OPERATIONS,
    RECENT_DATA,
    RECENT_PERCENT,
    SINUSOIDAL,
    AMPLITUDE,
    PERIOD,
    PROPERTY_COUNT
} Property;

static const struct {
    const char *key;
    double fallback, most; /* `most` is 0 for a word */
} known[PROPERTY_COUNT] = {
    [READS] = {"readproportion", 0.95, 1e18},
    [UPDATES] = {"updateproportion", 0.05, 1e18},
    [INSERTS] = {"insertproportion", 0, 1e18},
    [SCANS] = {"scanproportion", 0, 1e18},
    [READ_MODIFY_WRITES] = {"readmodifywriteproportion", 0, 1e18},
    [DISTRIBUTION] = {"requestdistribution"},
    [RECORDS] = {"recordcount", 0, 1e19},
    [OPERATIONS] = {"operationcount", 0, 1e19},
    [MOST_SECONDS] = {"maxexecutiontime", 0, 1e19},
    [TARGET] = {"target", 0, MOST_RATE},
    [HOT_DATA] = {"hotspotdatafraction", 0.2, 1},
    [HOT_OPERATIONS] = {"hotspotopnfraction", 0.8, 1},
    [RECENT_DATA] = {"exponential.frac", 0.8571428571, 1},
    [RECENT_PERCENT] = {"exponential.percentile", 95, 100},
    [SINUSOIDAL] = {"sinusoidal"},
    [AMPLITUDE] = {"offset", 500, MOST_RATE},
    [PERIOD] = {"period", 10, 1e9},
};

/* YCSB draws a zipfian rank among this many items and hashes it to a key, so the hottest key has
 * the same share at any table size. */
static const double ZIPFIAN_RANKS = 1e10;

static const char blanks[] = " \t\f";

typedef struct {
    const char *file;
    Text values[PROPERTY_COUNT];
    long lines[PROPERTY_COUNT]; /* 0 for a property that is not given */
    double numbers[PROPERTY_COUNT];
} Properties;

typedef struct {
    const char *at, *end;
    long line;
} Cursor;

static bool at_any(const Cursor *cursor, const char *set)
{
    return cursor->at < cursor->end && *cursor->at && strchr(set, *cursor->at);
}

static bool take_line_end(Cursor *cursor)
{
    if (!at_any(cursor, "\r\n"))
        return false;
    if (*cursor->at++ == '\r' && at_any(cursor, "\n"))
        cursor->at++;
    cursor->line++;
    return true;
}

static void skip_blanks(Cursor *cursor)
{
    while (at_any(cursor, blanks))
        cursor->at++;
}

/* What follows a backslash. Characters beyond ASCII occur in nothing that is used here. */
static char take_escape(Cursor *cursor)
{
    static const char letters[] = "tnrf", meanings[] = "\t\n\r\f";
    if (at_any(cursor, letters))
        return meanings[strchr(letters, *cursor->at++) - letters];
    char escaped = *cursor->at++, digits[5] = {0};
    if (escaped != 'u')
        return escaped;
    for (int i = 0; i < 4 && at_any(cursor, "0123456789abcdefABCDEF"); i++)
        digits[i] = *cursor->at++;
    long code = strtol(digits, NULL, 16);
    return (char)(code > 0 && code < 128 ? code : '?');
}

/* Reads up to one of `stops`, across continued lines. */
static void take_word(Cursor *cursor, const char *stops, Text *word)
{
    text_clear(word);
    while (cursor->at < cursor->end && !at_any(cursor, stops)) {
        char character = *cursor->at++;
        if (character != '\\')
            text_append(word, &character, 1);
        else if (take_line_end(cursor))
            skip_blanks(cursor);
        else if (cursor->at < cursor->end)
            text_append(word, &(char){take_escape(cursor)}, 1);
    }
}

static void take_property(Cursor *cursor, Properties *properties, Text *scratch)
{
    long line = cursor->line;
    take_word(cursor, "=: \t\f\r\n", scratch);
    Text *value = scratch;
    for (int i = 0; i < PROPERTY_COUNT; i++) {
        if (same_text(text_string(scratch), known[i].key)) {
            value = &properties->values[i];
            properties->lines[i] = line;
        }
    }
    skip_blanks(cursor);
    cursor->at += at_any(cursor, "=:");
    skip_blanks(cursor);
    take_word(cursor, "\r\n", value);
    while (value->length && isspace((unsigned char)value->bytes[value->length - 1]))
        value->bytes[--value->length] = '\0';
}

static void take_properties(Cursor *cursor, Properties *properties)
{
    Text scratch = {0};
    while (skip_blanks(cursor), cursor->at < cursor->end) {
        if (at_any(cursor, "#!"))
            while (cursor->at < cursor->end && !at_any(cursor, "\r\n"))
                cursor->at++;
        else if (!take_line_end(cursor))
            take_property(cursor, properties, &scratch);
    }
    text_free(&scratch);
}

static Origin origin_of(const Properties *properties, Property property)
{
    return (Origin){properties->file, properties->lines[property]};
}

static bool read_numbers(Properties *properties, Error *error)
{
    bool any = false;
    for (int i = 0; i < PROPERTY_COUNT; i++) {
        const char *value = text_string(&properties->values[i]);
        double *number = &properties->numbers[i];
        *number = known[i].fallback;
        any |= properties->lines[i] > 0;
        if (properties->lines[i] && known[i].most > 0 &&
            !(parse_number(value, number) && *number >= 0 && *number <= known[i].most))
            return fail_at(error, origin_of(properties, i),
                           "%s must be a number from 0 to %g, not '%.40s'", known[i].key,
                           known[i].most, value);
    }
    return any || fail_at(error, origin_of(properties, READS),
                          "not a YCSB workload: it sets none of readproportion, recordcount, "
                          "target and their like");
}

static bool find_mix(const Properties *properties, Workload *workload, Error *error)
{
    const double *weights = properties->numbers;
    double reads = weights[READS] + weights[SCANS] + weights[READ_MODIFY_WRITES];
    double writes = weights[UPDATES] + weights[INSERTS] + weights[READ_MODIFY_WRITES];
    if (reads + writes == 0)
        return fail_at(error, origin_of(properties, READS), "all the proportions are 0");
    workload->read_fraction = reads / (reads + writes);
    return true;
}

static bool find_keys(const Properties *properties, KeyPopularity *keys, Error *error)
{
    const double *numbers = properties->numbers;
    const char *name = text_string(&properties->values[DISTRIBUTION]);
    *keys = (KeyPopularity){.record_count = numbers[RECORDS]};
    if (same_text(name, "zipfian")) {
        keys->distribution = KEYS_ZIPFIAN;
        keys->zipf_exponent = 0.99;
        keys->record_count = ZIPFIAN_RANKS;
    } else if (same_text(name, "latest")) {
        keys->distribution = KEYS_ZIPFIAN;
        keys->zipf_exponent = 0.99;
    } else if (same_text(name, "hotspot")) {
        keys->distribution = KEYS_HOTSPOT;
        keys->hot_data_fraction = numbers[HOT_DATA];
        keys->hot_operation_fraction = numbers[HOT_OPERATIONS];
    } else if (same_text(name, "exponential")) {
        keys->distribution = KEYS_HOTSPOT;
        keys->hot_data_fraction = numbers[RECENT_DATA];
        keys->hot_operation_fraction = numbers[RECENT_PERCENT] / 100;
    } else if (name[0] && !same_text(name, "uniform") && !same_text(name, "sequential")) {
        return fail_at(error, origin_of(properties, DISTRIBUTION),
                       "requestdistribution must be uniform, sequential, zipfian, latest, hotspot "
                       "or exponential, not '%.40s'",
                       name);
    }
    return true;
}

static bool find_sine(const Properties *properties, Sine *sine, Error *error)
{
    const double *numbers = properties->numbers;
    if (numbers[PERIOD] < 1)
        return fail_at(error, origin_of(properties, PERIOD), "period must be at least 1 second");
    if (numbers[AMPLITUDE] > numbers[TARGET])
        return fail_at(error, origin_of(properties, AMPLITUDE),
                       "offset, the amplitude, is %g and must be at most the target",
                       numbers[AMPLITUDE]);
    Time period = from_seconds(numbers[PERIOD]);
    *sine = (Sine){numbers[TARGET], numbers[AMPLITUDE], period, 0, sine_default_step(period)};
    return true;
}

/* When the clients will have sent this many operations, by bisection. */
static Time time_to_send(const Workload *workload, double operations)
{
    if (!workload->sine.period)
        return time_max(1, from_seconds(operations / workload->target));
    Time low = 0, high = TIME_LIMIT;
    while (high - low > 1) {
        Time middle = low + (high - low) / 2;
        if (sine_mean(&workload->sine, 0, middle) * to_seconds(middle) < operations)
            low = middle;
        else
            high = middle;
    }
    return high;
}

static bool find_load(const Properties *properties, Workload *workload, Error *error)
{
    const double *numbers = properties->numbers;
    workload->target = numbers[TARGET];
    workload->length = TIME_NEVER;
    if (workload->target == 0)
        return true;
    if (strcasecmp(text_string(&properties->values[SINUSOIDAL]), "true") == 0 &&
        !find_sine(properties, &workload->sine, error))
        return false;
    if (numbers[OPERATIONS] > 0)
        workload->length = time_to_send(workload, numbers[OPERATIONS]);
    if (numbers[MOST_SECONDS] >= 1)
        workload->length = time_min(workload->length, from_seconds(numbers[MOST_SECONDS]));
    return true;
}

/* `text` is in the syntax of Java's properties. `file` names it in messages. */
static bool workload_parse(const char *text, size_t size, const char *file, Workload *workload,
                           Error *error)
{
    Properties properties = {file};
    size_t mark = size >= 3 ? utf8_mark_length(text) : 0;
    take_properties(&(Cursor){text + mark, text + size, 1}, &properties);
    memset(workload, 0, sizeof *workload);
    bool ok = read_numbers(&properties, error) && find_mix(&properties, workload, error) &&
              find_keys(&properties, &workload->keys, error) &&
              find_load(&properties, workload, error);
    for (int i = 0; i < PROPERTY_COUNT; i++)
        text_free(&properties.values[i]);
    return ok;
}

static bool sets_property(const char *line)
{
    line += strspn(line, blanks);
    if (!islower((uint8_t)*line))
        return false;
    for (int i = 0; i <= TARGET; i++) {
        size_t length = strlen(known[i].key);
        if (strncmp(line, known[i].key, length) != 0)
            continue;
        const char *after = line + length + strspn(line + length, blanks);
        if (*after == '=' || *after == ':' || (after > line + length && isdigit((uint8_t)*after)))
            return true;
    }
    return false;
}

bool workload_recognises(const char *text)
{
    for (const char *line = text; line; line = strchr(line, '\n'))
        if (sets_property(line += *line == '\n'))
            return true;
    return false;
}

static bool recognises(TraceSource *source)
{
    return source->head.is_whole && !source->head.is_binary &&
           workload_recognises(source->head.text);
}

static bool read_target(TraceSource *source, TraceFile *file)
{
    Workload *workload = &file->facts.workload;
    return workload_parse(source->head.text, source->head.size, source->origin.file, workload,
                          source->error) &&
           (workload->target > 0 ||
            fail_at(source->error, source->origin,
                    "no load found: this YCSB workload sets no target. To use its mix, name it as "
                    "'workload' beside a trace or a generator"));
}

const TraceFormat workload_format = {
    "a YCSB workload",
    recognises,
    read_target,
    .about = {"YCSB workload file",
              "It is recognised by YCSB's properties, and is a load if it has a `target`. The load "
              "lasts until `operationcount` or `maxexecutiontime` is reached. With "
              "`sinusoidal=true` it is the sine of Tiramola's fork of YCSB."},
};

/* YCSB's core workloads, A to F. */
static const char *const core_workloads[] = {
    "readproportion=0.5\nupdateproportion=0.5\nrequestdistribution=zipfian",
    "readproportion=0.95\nupdateproportion=0.05\nrequestdistribution=zipfian",
    "readproportion=1\nupdateproportion=0\nrequestdistribution=zipfian",
    "readproportion=0.95\nupdateproportion=0\ninsertproportion=0.05\n"
    "requestdistribution=latest\nrecordcount=1000",
    "readproportion=0\nupdateproportion=0\nscanproportion=0.95\ninsertproportion=0.05\n"
    "requestdistribution=zipfian",
    "readproportion=0.5\nupdateproportion=0\nreadmodifywriteproportion=0.5\n"
    "requestdistribution=zipfian",
};

static void *derive_workload(void *context, Arena *arena, Error *error)
{
    const Input *file = context;
    Workload *workload = ARENA_NEW(arena, Workload);
    return workload_parse(file->bytes, file->size, file->name, workload, error) ? workload : NULL;
}

static const Input *workload_source(Reader *reader, const Node *node)
{
    if (node->kind != NODE_SCALAR || strlen(node->text) != 1 ||
        !strchr("abcdefABCDEF", *node->text))
        return reader_file(reader, node);
    const char *text = core_workloads[(*node->text | 0x20) - 'a'];
    reader_identify(reader, text, strlen(text));
    return arena_copy(reader->arena, &(Input){text, text, strlen(text)}, sizeof(Input));
}

static bool read_workload(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    const Input *source = workload_source(reader, node);
    if (!source)
        return false;
    const char *name = arena_printf(reader->arena, "workload %s", source->name);
    const Workload **workload = field;
    *workload = inputs_derive(reader->inputs, name, derive_workload, (void *)source, reader->error);
    return *workload || reader_blame(reader, node);
}

const SettingType setting_workload = {"file or letter", sizeof(Workload *), read_workload,
                                      KEYED_BY_READ};
