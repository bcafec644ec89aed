/* The windows start at the earliest request, which is known only at the end. Logs are nearly in
 * order, so the earliest of the first requests is taken for it, and if that proves wrong the file
 * is read again. */
#include "sim/load/request_counts.h"

#include "base/digest.h"
#include "sim/load/rules.h"

enum { MOST_PASSES = 3, FIRST_SLOT_BITS = 10 };

typedef struct {
    Time time;
    double count;
    RequestKind kind;
} HeldRequest;

typedef struct {
    Time start;
    double all, reads, writes;
} Window;

struct RequestCounts {
    TraceSource *source;
    Time step;
    Time origin; /* where some window starts; TIME_UNSET while requests are held */
    Time earliest, latest;
    bool is_discarded;
    ARRAY(HeldRequest) held;

    ARRAY(Window) windows; /* those that have requests, so that idle time takes no memory */
    Window *recent;
    Time last_start; /* of them all */
    bool is_shuffled;

    /* A hash table of the first `indexed` windows, by their numbers from 1. It catches up only when
     * a request goes back in time. */
    uint32_t *slots;
    int slot_bits;
    size_t indexed;
};

/* Eight windows in a row get slots in a row, which spares the cache. */
static uint32_t *slot_for(const RequestCounts *counts, Time start)
{
    uint64_t index = (uint64_t)((start - counts->origin) / counts->step);
    size_t slot = (mix64(index / 8) >> (64 - counts->slot_bits)) ^ (index % 8);
    while (counts->slots[slot] && counts->windows.items[counts->slots[slot] - 1].start != start)
        slot = (slot + 1) & (((size_t)1 << counts->slot_bits) - 1);
    return &counts->slots[slot];
}

/* Its number from 1, or 0 if no request has fallen in it. */
static size_t find_window(RequestCounts *counts, Time start)
{
    while (2 * counts->windows.count > (size_t)1 << counts->slot_bits) {
        counts->slot_bits = counts->slots ? counts->slot_bits + 1 : FIRST_SLOT_BITS;
        free(counts->slots);
        counts->slots = NEW_ARRAY(uint32_t, (size_t)1 << counts->slot_bits);
        counts->indexed = 0;
    }
    for (; counts->indexed < counts->windows.count; counts->indexed++)
        *slot_for(counts, counts->windows.items[counts->indexed].start) =
            (uint32_t)counts->indexed + 1;
    return *slot_for(counts, start);
}

static Window *window_at(RequestCounts *counts, Time time)
{
    Window *window = counts->recent;
    if (window && time >= window->start && time - window->start < counts->step)
        return window;
    Time into = (time - counts->origin) % counts->step;
    Time start = time - (into < 0 ? into + counts->step : into);
    bool is_last = !window || start > counts->last_start;
    size_t number = is_last ? 0 : find_window(counts, start);
    if (number)
        return counts->recent = &counts->windows.items[number - 1];
    counts->is_shuffled |= !is_last;
    counts->last_start = is_last ? start : counts->last_start;
    array_push(&counts->windows, (Window){start});
    return counts->recent = &counts->windows.items[counts->windows.count - 1];
}

static void count_request(RequestCounts *counts, HeldRequest request)
{
    Window *window = window_at(counts, request.time);
    window->all += request.count;
    window->reads += request.kind == REQUEST_READ ? request.count : 0;
    window->writes += request.kind == REQUEST_WRITE ? request.count : 0;
}

static void count_held(RequestCounts *counts)
{
    if (counts->origin == TIME_UNSET)
        counts->origin = counts->earliest;
    for (size_t i = 0; i < counts->held.count; i++)
        count_request(counts, counts->held.items[i]);
    array_free(&counts->held);
}

static bool refuse(const RequestCounts *counts, const char *cause)
{
    return fail_at(counts->source->error, lines_origin(counts->source->lines), "%s", cause);
}

bool request_counts_add(RequestCounts *counts, Time time, double count, RequestKind kind)
{
    counts->earliest = time_min(counts->earliest, time);
    counts->latest = time_max(counts->latest, time);
    if (counts->latest - TIME_LIMIT >= counts->earliest)
        return refuse(counts, "with this one, the requests span more than the limit of 50 years");
    if (!(count >= 0 && count <= MOST_RATE))
        return refuse(counts, "the count of requests is missing, negative or above 10^15");
    if (counts->origin != TIME_UNSET) {
        count_request(counts, (HeldRequest){time, count, kind});
        return counts->windows.count <= MOST_WINDOWS ||
               refuse(counts, "the requests fill more than the limit of 50 million windows; set a "
                              "longer 'step'");
    }
    array_push(&counts->held, (HeldRequest){time, count, kind});
    if (counts->held.count == HELD_REQUESTS)
        count_held(counts);
    return true;
}

void request_counts_discard(RequestCounts *counts)
{
    counts->is_discarded = true;
}

static int by_start(const void *left, const void *right)
{
    const Window *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static bool make_series(RequestCounts *counts, TraceFile *file, Error *error)
{
    Window *windows = counts->windows.items;
    size_t count = counts->windows.count;
    if (counts->is_shuffled)
        qsort(windows, count, sizeof *windows, by_start);
    Requests all = {0};
    for (const Window *window = windows; window < windows + count; window++) {
        Requests mix = {{[REQUEST_READ] = window->reads, [REQUEST_WRITE] = window->writes}};
        Time idle = window->start - windows->start - builder_end(&file->builder);
        requests_add(&all, mix, 1);
        if ((idle > 0 && !builder_add(&file->builder, idle, 0, (IntervalDetail){NAN}, error)) ||
            !builder_add(&file->builder, counts->step, window->all / to_seconds(counts->step),
                         (IntervalDetail){requests_read_fraction(mix)}, error))
            return fail_at(error, counts->source->origin, "%s", error->message);
    }
    file->facts.read_fraction = requests_read_fraction(all);
    file->start_s += to_seconds(windows->start);
    trace_file_describe(file, ", counted in windows of %s", duration_text(counts->step).text);
    return true;
}

static bool needs_recount(const RequestCounts *counts)
{
    return counts->is_discarded ||
           (counts->windows.count && (counts->origin - counts->earliest) % counts->step != 0);
}

bool request_counts_read(TraceSource *source, RequestReader *read, void *context, TraceFile *file)
{
    Time step = source->options->step == TIME_UNSET ? SECOND : source->options->step;
    Time origin = TIME_UNSET;
    file->start_s = 0;
    for (int pass = 1;; pass++) {
        RequestCounts counts = {source, step, origin, TIME_NEVER, TIME_UNSET};
        bool ok = read(source, context, &counts, file);
        count_held(&counts);
        bool again = ok && pass < MOST_PASSES && needs_recount(&counts);
        ok = ok && (again || !counts.windows.count || make_series(&counts, file, source->error));
        free(counts.slots);
        array_free(&counts.windows);
        if (!again)
            return ok;
        origin = counts.is_discarded ? TIME_UNSET : counts.earliest;
        if (!trace_source_rewind(source))
            return fail_at(source->error, source->origin,
                           "requests that are far out of order, or whose dates show their form "
                           "only late, are read twice, so they must be in a file, not a pipe");
    }
}

bool requests_check_found(const TraceSource *source, const TraceFile *file)
{
    return file->builder.intervals.count > 0 ||
           fail_at(source->error, source->origin, "no load found: it has no requests");
}

void requests_warn_cut(const TraceSource *source)
{
    warn_at(source->warnings, lines_origin(source->lines),
            "left out this last line, which is cut short");
}

const Definition request_rules[] = {
    {"Windows", "Requests are counted in windows of `step`, by default 1 s, starting from the "
                "earliest request. The last window counts as a whole one, and may be the peak."},
    {"Rows",
     "Rows may come in any order. Failed requests count as load. Labels and hosts do not split the "
     "rows into series. A last line that is cut short is left out with a warning."},
    {"Reads and writes",
     "GET, HEAD and OPTIONS are reads, and POST, PUT, PATCH and DELETE are writes. Any other "
     "request counts as load, but not towards the share of reads."},
    {"Pipes",
     "A file cannot come through a pipe if it must be read twice. That happens if its earliest "
     "request comes very late in the file and shifts the edges of the windows, or if its dates "
     "show only after the first day whether the day or the month comes first."},
    {0},
};
