#include "sim/load/load.h"

#include "sim/load/steps.h"
#include "sim/load/table/cell.h"
#include "sim/load/trace.h"
#include "sim/load/variation.h"

/* A window on a series or a sine, so that cutting, rescaling and repeating copy nothing. */
struct Load {
    Series series; /* empty for a sine */
    Sine sine;
    const Trace *trace; /* that the series belongs to, or NULL */
    const char *source;
    Time from, to; /* `to` may be TIME_NEVER */
    bool repeats;
    bool is_users;
    double scale, peak;
    SeriesTotals totals;  /* of the window on the series, unscaled */
    double read_fraction; /* where the series has none of its own; NAN if unknown */
    KeyPopularity keys;
    Time stretch;
    Variation variation;
    const Factors *factors; /* as one replication drew them, or NULL */
};

typedef struct {
    TraceRequest trace;
    double constant;
    Sine sine;
    Series steps;
    Time from, to;
    double peak, scale;
    bool repeat;
    Time stretch;
    Variation variation;
    const Workload *workload;
    double read_fraction;
} LoadSettings;

/* Read once the other keys are known, and keyed by the series. */
static const SettingType setting_files = {"file or list", sizeof(Node *), setting_keep_node,
                                          KEYED_BY_READ};

static const char *const units[] = {"per_second",  "per_step", "cumulative",
                                    "per_request", "users",    NULL};
static const char *const date_orders[] = {"day_first", "month_first", "year_first", NULL};
static const char *const combinations[] = {"sum", "mean", NULL};

static const Setting trace_options[] = {
    {"offsets", &setting_list, offsetof(LoadSettings, trace.offsets), .element = &setting_duration,
     .meaning = "When each file of the trace starts. By default dated files stand where their "
                "dates put them, and undated ones start together."},
    {"column", &setting_text, offsetof(LoadSettings, trace.table.column),
     .meaning = "A table's column of load: its heading, or its number from 1."},
    {"time_column", &setting_text, offsetof(LoadSettings, trace.table.time_column),
     .meaning = "A table's column of times: its heading, its number from 1, or 'none'."},
    {"series", &setting_text, offsetof(LoadSettings, trace.table.series),
     .meaning =
         "Which of a file's series are the load: a name, a label's value, or 'sum' for all."},
    {"step", &setting_duration, offsetof(LoadSettings, trace.table.step), ABOVE(0),
     .meaning = "How long a row of a table lasts; by default, the usual time between rows. Also "
                "the window in which single requests are counted; by default 1s."},
    {"date_order", &setting_choice, offsetof(LoadSettings, trace.table.date_order),
     .choices = date_orders,
     .meaning = "How to read 01/02/2024 or 24-01-02, if no other date shows it."},
    {"decimal", &setting_choice, offsetof(LoadSettings, trace.table.decimal),
     .choices = decimal_marks,
     .meaning =
         "A table's decimal mark, if its numbers are all like 1,234 or its rows all like 412,75."},
    {"duplicates", &setting_choice, offsetof(LoadSettings, trace.table.duplicates),
     .choices = combinations, .meaning = "What to make of a table's rows that have the same time."},
    {0},
};

static const Setting members[] = {
    {"trace", &setting_files, offsetof(LoadSettings, trace.files),
     .meaning = "A table, a log of requests, a load tester's output, a monitor's JSON, or a YCSB "
                "workload with a target; gzip is fine. The loads of a list of files add up."},
    {"constant", &setting_number, offsetof(LoadSettings, constant), BETWEEN(0, MOST_RATE),
     .unit = "ops/s", .meaning = "One rate, for ever."},
    {"sine", &setting_sine, offsetof(LoadSettings, sine), .meaning = "A sinusoid, for ever."},
    {"steps", &setting_steps, offsetof(LoadSettings, steps),
     .meaning =
         "One rate after another: a list of steps, or times and rates as in {0s: 100, 1h: 300}."},
    {"unit", &setting_choice, offsetof(LoadSettings, trace.table.unit), .choices = units,
     .meaning = "Whether a table holds rates, counts, a running total or a row for each request; "
                "by default its heading tells. With users, the values of a table or a generator "
                "are numbers of users, each of whom waits for an answer and then thinks."},
    {"from", &setting_duration, offsetof(LoadSettings, from), "0s",
     .meaning = "Leaves out the load before this time."},
    {"to", &setting_duration, offsetof(LoadSettings, to), ABOVE(0),
     .meaning = "Leaves out the load after this time, counted from the uncut start."},
    {"peak", &setting_number, offsetof(LoadSettings, peak),
     .range = {.bounded = true, .excludes_low = true, .high = MOST_RATE}, .unit = "ops/s",
     .meaning = "Rescales the load, once it is cut, so that this is its highest rate."},
    {"scale", &setting_number, offsetof(LoadSettings, scale), "1", ABOVE(0),
     .meaning = "Multiplies the load, after peak has rescaled it."},
    {"stretch", &setting_duration, offsetof(LoadSettings, stretch), ABOVE(0),
     .meaning = "Cuts the load into stretches of this length. Each replication is scored on one, "
                "in a shuffled order, and trains on what comes just before it."},
    {"variation", &setting_inline, offsetof(LoadSettings, variation),
     .members = variation_settings},
    {"repeat", &setting_boolean, offsetof(LoadSettings, repeat), "false",
     .meaning = "Starts the load again each time that it ends."},
    {"workload", &setting_workload, offsetof(LoadSettings, workload),
     .meaning =
         "A YCSB workload file, or a letter from A to F. It gives the mix and the "
         "popularity of keys, and its target gives the rate if nothing else does. YCSB's `latest` "
         "is modelled as a Zipf law over the records, and `exponential` as a hot spot."},
    {"read_fraction", &setting_number, offsetof(LoadSettings, read_fraction), BETWEEN(0, 1),
     .meaning = "The share of reads. By default the workload's, else the trace's, else 1."},
    {"trace options", &setting_inline, .members = trace_options},
    {0},
};

static bool check_keys(Reader *reader, const Node *node, const LoadSettings *settings)
{
    static const char *const sources[] = {"trace", "constant", "sine", "steps"};
    const char *found = NULL;
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        if (!node_get(node, sources[i]))
            continue;
        if (found)
            return reader_fail(reader, node_get(node, sources[i]),
                               "has both '%s' and '%s'; give only one", found, sources[i]);
        found = sources[i];
    }
    for (const Setting *option = trace_options; !settings->trace.files && option->name; option++)
        if (node_get(node, option->name))
            warn_at(reader->warnings, node_get(node, option->name)->origin,
                    "'%s' is ignored: it tells how to read a 'trace'", option->name);
    int unit = settings->trace.table.unit;
    if (!settings->trace.files && unit != INT_UNSET && unit != UNIT_USERS)
        warn_at(reader->warnings, node_get(node, "unit")->origin,
                "'unit' is ignored: it tells how to read a 'trace'");
    if (!found && unit == UNIT_USERS)
        return reader_fail(reader, node_get(node, "unit"),
                           "'unit' is users, which needs one of trace, constant, sine and steps");
    if (!found && !(settings->workload && settings->workload->target > 0))
        return reader_fail(reader, node, "needs one of trace, constant, sine and steps%s",
                           settings->workload ? ", as the workload sets no target" : "");
    return true;
}

static void use_constant(Arena *arena, double rate, Load *load)
{
    load->series =
        (Series){arena_copy(arena, &(Interval){TIME_NEVER, rate}, sizeof(Interval)), .count = 1};
}

static void use_target(Arena *arena, const Workload *workload, Load *load)
{
    load->source = "the target of a YCSB workload";
    load->sine = workload->sine;
    if (!workload->sine.period)
        use_constant(arena, workload->target, load);
    load->to = workload->length;
    load->keys = workload->keys;
    load->read_fraction = workload->read_fraction;
}

static void use_series(Series series, Load *load)
{
    load->series = series;
    load->to = series_start(&series, series.count);
}

static bool use_trace(Reader *reader, LoadSettings *settings, Load *load)
{
    settings->trace.table.rescaled = !isnan(settings->peak);
    reader_enter(reader, "trace");
    const Trace *trace = trace_read(reader, &settings->trace);
    reader_leave(reader);
    if (!trace)
        return false;
    if (trace->facts->workload.target > 0) {
        use_target(reader->arena, &trace->facts->workload, load);
        return true;
    }
    use_series(trace->series, load);
    load->trace = trace;
    load->source = trace->facts->source;
    load->read_fraction = trace->facts->read_fraction;
    return true;
}

static bool choose_source(Reader *reader, LoadSettings *settings, Load *load)
{
    if (settings->trace.files)
        return use_trace(reader, settings, load);
    if (!isnan(settings->constant))
        use_constant(reader->arena, settings->constant, load);
    else if (settings->sine.period)
        load->sine = settings->sine;
    else if (settings->steps.count)
        use_series(settings->steps, load);
    else
        use_target(reader->arena, settings->workload, load);
    return true;
}

static bool cut(Reader *reader, const Node *node, const LoadSettings *settings, Load *load)
{
    if (settings->to > load->to)
        warn_at(reader->warnings, node_blame(node, "to")->origin,
                "'to' is %s, but the load ends at %s", duration_text(settings->to).text,
                duration_text(load->to).text);
    else if (settings->to != TIME_UNSET)
        load->to = settings->to;
    if (settings->repeat && load->to == TIME_NEVER && load->series.count > 1)
        return reader_fail(reader, node_blame(node, "repeat"),
                           "the last step never ends, so nothing can repeat; give it a 'duration', "
                           "or set 'to'");
    load->from = settings->from;
    load->repeats = settings->repeat && load->to != TIME_NEVER;
    return load->from < load->to ||
           reader_fail(reader, node_blame(node, "from"), "'from' is %s, but the load ends at %s",
                       duration_text(load->from).text, duration_text(load->to).text);
}

static bool cut_stretches(Reader *reader, const Node *node, Time stretch, Load *load)
{
    load->stretch = stretch;
    if (stretch == TIME_UNSET)
        return true;
    node = node_blame(node, "stretch");
    if (load->to == TIME_NEVER)
        return reader_fail(reader, node, "this load never ends, so 'stretch' needs 'to'");
    Time length = load->to - load->from;
    if (stretch > length)
        return reader_fail(reader, node, "'stretch' is %s, but the load lasts only %s",
                           duration_text(stretch).text, duration_text(length).text);
    return length / stretch <= MOST_STRETCHES ||
           reader_fail(reader, node, "'stretch' gives more than the limit of %d stretches",
                       MOST_STRETCHES);
}

static void find_totals(Load *load)
{
    SeriesTotals *totals = &load->totals;
    if (load->sine.period) {
        totals->peak = sine_peak(&load->sine, load->from, load->to);
        if (load->to != TIME_NEVER)
            totals->ops =
                sine_mean(&load->sine, load->from, load->to) * to_seconds(load->to - load->from);
    } else if (load->trace) {
        trace_total(load->trace, load->from, load->to, totals);
    } else {
        series_total(&load->series, load->from, load->to, totals);
    }
}

static bool rescale(Reader *reader, const Node *node, const LoadSettings *settings, Load *load)
{
    find_totals(load);
    /* A short interval counts when there is nothing else. */
    double own_peak = load->totals.peak > 0 ? load->totals.peak : load->totals.most_rate;
    bool keeps_peak = isnan(settings->peak);
    load->peak = (keeps_peak ? own_peak : settings->peak) * settings->scale;
    load->scale = keeps_peak ? settings->scale : load->peak / own_peak;
    if (!isfinite(load->scale))
        return reader_fail(reader, node_blame(node, "peak"),
                           "the load is 0 throughout, so 'peak' cannot rescale it");
    return settings->scale <= 1 || series_check_rate(load->peak, reader->error) ||
           reader_blame(reader, node_blame(node, "scale"));
}

static void choose_mix(const LoadSettings *settings, Load *load)
{
    double read_fraction = settings->read_fraction;
    if (settings->workload) {
        load->keys = settings->workload->keys;
        if (isnan(read_fraction))
            read_fraction = settings->workload->read_fraction;
    }
    if (isnan(read_fraction))
        return;
    load->read_fraction = read_fraction;
    if (load->trace) { /* whereas a step's own fraction is the more specific */
        load->series.details = NULL;
        load->totals.mixed_ops = load->totals.read_ops = 0;
    }
}

static bool read_load(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    LoadSettings settings;
    Load *load = ARENA_NEW(reader->arena, Load);
    *load = (Load){.source = "a generator", .to = TIME_NEVER, .read_fraction = NAN};
    if (!settings_read(reader, members, node, &settings) || !check_keys(reader, node, &settings) ||
        !choose_source(reader, &settings, load) || !cut(reader, node, &settings, load) ||
        !cut_stretches(reader, node, settings.stretch, load) ||
        !rescale(reader, node, &settings, load))
        return false;
    choose_mix(&settings, load);
    load->is_users = settings.trace.table.unit == UNIT_USERS;
    load->variation = settings.variation;
    *(const Load **)field = load;
    return true;
}

const SettingType setting_load = {"load", sizeof(Load *), read_load, KEYED_BY_READ,
                                  .members = members};

Time load_length(const Load *load)
{
    return load->repeats || load->to == TIME_NEVER ? TIME_NEVER : load->to - load->from;
}

KeyPopularity load_key_popularity(const Load *load)
{
    return load->keys;
}

double load_peak(const Load *load)
{
    return load->peak;
}

bool load_is_users(const Load *load)
{
    return load->is_users;
}

double load_read_fraction(const Load *load)
{
    const SeriesTotals *totals = &load->totals;
    /* A whole trace has a figure of its own, from exact counts. */
    bool whole_trace = load->trace && load->from == 0 &&
                       load->to == series_start(&load->series, load->series.count);
    if (whole_trace || load->to == TIME_NEVER || totals->mixed_ops == 0)
        return load->read_fraction;
    if (isnan(load->read_fraction))
        return (double)(totals->read_ops / totals->mixed_ops);
    return (double)((totals->read_ops + (totals->ops - totals->mixed_ops) * load->read_fraction) /
                    totals->ops);
}

static bool have_same_source(const Load *first, const Load *second)
{
    const Sine *a = &first->sine, *b = &second->sine;
    size_t count = first->series.count;
    if (a->mean != b->mean || a->amplitude != b->amplitude || a->period != b->period ||
        a->phase != b->phase || count != second->series.count)
        return false;
    const Interval *ours = first->series.intervals, *theirs = second->series.intervals;
    for (size_t i = 0; ours != theirs && i < count; i++)
        if (ours[i].end != theirs[i].end || ours[i].rate != theirs[i].rate)
            return false;
    return true;
}

/* In the time of the series or the sine. A span that comes round again is taken to cover all. */
static LoadSpan within_source(LoadSpan span)
{
    const Load *load = span.load;
    return span.to > load->to - load->from
               ? (LoadSpan){load, load->from, load->to}
               : (LoadSpan){load, load->from + span.from, load->from + span.to};
}

SpanOverlap load_spans_overlap(LoadSpan first, LoadSpan second)
{
    first = within_source(first);
    second = within_source(second);
    if (first.from >= second.to || second.from >= first.to ||
        !have_same_source(first.load, second.load))
        return SPANS_APART;
    return first.from == second.from && first.to == second.to ? SPANS_COINCIDE : SPANS_OVERLAP;
}

Stretches load_stretches(const Load *load)
{
    if (load->stretch == TIME_UNSET)
        return (Stretches){0};
    Time length = load->to - load->from;
    return (Stretches){load->stretch, (int)(length / load->stretch), load->repeats ? length : 0};
}

bool load_is_trace(const Load *load)
{
    return load->trace != NULL;
}

bool load_has_chance(const Load *load)
{
    return variation_has_chance(&load->variation);
}

double load_mean_factor(const Load *load)
{
    return variation_mean(&load->variation);
}

bool load_check_draw(const Load *load, Time length, Error *error)
{
    return variation_check(&load->variation, length, error);
}

const Load *load_draw(const Load *load, Seed seed, DrawnSpan span, Arena *arena)
{
    Load *drawn = arena_copy(arena, load, sizeof *load);
    drawn->variation = (Variation){0};
    if (load_has_chance(load))
        drawn->factors = factors_draw(&load->variation, seed, span, arena);
    return drawn;
}

static double read_fraction_of(const Load *load, size_t index)
{
    double own = series_read_fraction(&load->series, index);
    return isnan(own) ? load->read_fraction : own;
}

/* In the time of the series or the sine, and unscaled. Its read fraction may be NAN. */
static LoadPiece source_piece(const Load *load, Time time, size_t *cursor)
{
    if (load->sine.period) {
        Time start = time - (time - load->from) % load->sine.step;
        Time end = time_min(start + load->sine.step, load->to);
        return (LoadPiece){{sine_mean(&load->sine, start, end), load->read_fraction}, end};
    }
    size_t index = *cursor = series_find(&load->series, time, *cursor);
    const Interval *interval = &load->series.intervals[index];
    return (LoadPiece){{interval->rate, read_fraction_of(load, index)},
                       time_min(interval->end, load->to)};
}

LoadPiece load_at(const Load *load, Time time, size_t *cursor)
{
    Time within = load->from + (load->repeats ? time % (load->to - load->from) : time);
    LoadPiece piece = {{0, load->read_fraction}, TIME_NEVER};
    if (within < load->to)
        piece = source_piece(load, within, cursor);
    piece.demand.rate *= load->scale;
    if (isnan(piece.demand.read_fraction))
        piece.demand.read_fraction = 1;
    if (piece.until != TIME_NEVER)
        piece.until += time - within;
    if (load->factors && piece.demand.rate > 0) {
        Interval factor = factors_at(load->factors, time);
        piece.demand.rate = fmin(piece.demand.rate * factor.rate, MOST_RATE);
        piece.until = time_min(piece.until, factor.end);
    }
    return piece;
}

LoadSummary load_summarise(const Load *load)
{
    if (load->to == TIME_NEVER)
        return (LoadSummary){load->source, NAN, NAN, NAN};
    Time length = load->to - load->from;
    size_t intervals = load->sine.period ? (size_t)((length - 1) / load->sine.step)
                                         : series_find(&load->series, load->to - 1, 0) -
                                               series_find(&load->series, load->from, 0);
    return (LoadSummary){load->source, (double)intervals + 1, to_seconds(length),
                         (double)load->totals.ops * load->scale};
}
