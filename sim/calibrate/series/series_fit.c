#include "sim/calibrate/series/series_fit.h"

#include "sim/calibrate/block.h"
#include "sim/calibrate/least_squares.h"
#include "sim/calibrate/points.h"
#include "sim/cluster/settings.h"

/* Points of CPU use that count as much as LATENCY_NOISE does. */
static const double CPU_NOISE = 5;

/* A mechanism enters the profile if it saves this share of the cost. Errors far below the noise
 * leave nothing to explain, so it must also save so much for each span. */
static const double LEAST_SAVING = 0.03, LEAST_SAVING_PER_SPAN = 0.002;

typedef enum {
    KEY_SERVICE,
    KEY_BASE_LATENCY,
    KEY_CONTENTION,
    KEY_THINK,
    KEY_IDLE_CPU,
    KEY_BUSY_CPU,
    KEY_OPTIONAL, /* from here on they are tried in turn; those of one group together */
    KEY_TIMEOUT = KEY_OPTIONAL,
    KEY_THREADS,
    KEY_HEAVY_WRITES,
    KEY_LIGHT_WRITES,
    KEY_RESTART,
    KEY_SLOWDOWN,
    KEY_WARM_TIME,
    KEY_SIGMA,
    KEY_COUNT,
} Key;

static const struct {
    const char *name, *unit;
    double least, most;
    double span; /* the solver moves it in shares of this; if 0, it moves its logarithm */
    bool joins_next;
} keys[KEY_COUNT] = {
    [KEY_SERVICE] = {"service.mean", "ms", 1e-5, 1e8},
    [KEY_BASE_LATENCY] = {"base_latency", "ms", 1e-6, 1e8},
    [KEY_CONTENTION] = {"contention", "", 0, 2, 0.5},
    [KEY_THINK] = {"clients.think", "s", 1e-6, 1e6},
    [KEY_IDLE_CPU] = {"cpu_use.idle", "", 0, 100, 50},
    [KEY_BUSY_CPU] = {"cpu_use.busy", "", 0, 100, 50},
    [KEY_TIMEOUT] = {"clients.timeout", "s", 1e-6, 1e6},
    [KEY_THREADS] = {"clients.threads", "", 1, MOST_THREADS},
    [KEY_HEAVY_WRITES] = {"writes.speed_at_30_percent", "", 0.001, 1000, .joins_next = true},
    [KEY_LIGHT_WRITES] = {"writes.speed_at_10_percent", "", 0.001, 1000},
    [KEY_RESTART] = {"restart.mean", "s", 1e-3, 1e5},
    [KEY_SLOWDOWN] = {"warm_up.slowdown", "", 0, 0.99, 1, .joins_next = true},
    [KEY_WARM_TIME] = {"warm_up.time", "s", 1, 1e6},
    [KEY_SIGMA] = {"service.sigma", "", 0.01, 2.5, 2},
};

/* All that the attempts share. */
typedef struct {
    const Recording *recording;
    const Node *block;
    const Reader *reader;
    WindowSpans spans;
    WindowSpans runs;        /* whole */
    double guess[KEY_COUNT]; /* on the solver's scales; NAN if the runs cannot show that key */
    double floor_share;      /* of a run's mean; see residual() */
    int threads;
} Task;

typedef struct {
    const Task *task;
    LeastSquares squares;
    double at[KEY_COUNT], errors[KEY_COUNT];
    double cost;
} Attempt;

static double position_of(Key key, double value)
{
    return keys[key].span > 0 ? value / keys[key].span : log(value);
}

static const Node *block_at(const Attempt *attempt, const double *at, Arena *arena)
{
    const Node *block = attempt->task->block;
    for (Key key = 0; key < KEY_COUNT; key++) {
        if (!attempt->squares.free[key])
            continue;
        double value = keys[key].span > 0 ? at[key] * keys[key].span : exp(at[key]);
        value = within(key == KEY_THREADS ? round(value) : value, keys[key].least, keys[key].most);
        block =
            block_with(arena, block, keys[key].name, block_number(arena, value, keys[key].unit));
    }
    return block;
}

/* Errors are relative to the value plus `floor`, so that calm stretches, which add little to a
 * run's mean, count for little. The square grows only in proportion to a large error. */
static double residual(Gauge gauge, double replayed, double measured, double floor)
{
    static const double noise[] = {THROUGHPUT_NOISE, LATENCY_NOISE, CPU_NOISE, 2 * LATENCY_NOISE};
    floor += gauge == GAUGE_BACKLOG ? 1 : 1e-9;
    double error =
        gauge == GAUGE_CPU ? replayed - measured : log((replayed + floor) / (measured + floor));
    return isnan(error) ? 0 : copysign(sqrt(2 * (hypot(1, error / noise[gauge]) - 1)), error);
}

static double *add_residuals(const Task *task, const Replayed *replayed, const WindowSpan *span,
                             const WindowSpan *run, double weight, double *residuals)
{
    Replayed means = span_replayed(task->recording, span, replayed);
    for (Gauge gauge = 0; gauge < GAUGE_COUNT; gauge++)
        *residuals++ = weight * residual(gauge, means.gauges[gauge], span->measured[gauge],
                                         task->floor_share * run->measured[gauge]);
    return residuals;
}

static void find_residuals(void *context, const double *at, double *residuals)
{
    const Attempt *attempt = context;
    const Task *task = attempt->task;
    Arena arena = {0};
    Error error;
    Reader reader = {.arena = &arena, .inputs = task->reader->inputs, .error = &error};
    Replayed *replayed = ARENA_ARRAY(&arena, Replayed, task->recording->windows.count);
    if (!replay_runs(task->recording, block_at(attempt, at, &arena), true, &reader, replayed)) {
        for (size_t i = 0; i < attempt->squares.residual_count; i++)
            residuals[i] = 100;
        arena_free(&arena);
        return;
    }

    const WindowSpan *span = task->spans.items, *end = span + task->spans.count;
    for (const WindowSpan *run = task->runs.items; run < task->runs.items + task->runs.count;
         run++) {
        const WindowSpan *first = span;
        for (; span < end && span->first < run->first + run->count; span++)
            residuals = add_residuals(task, replayed, span, run, 1, residuals);
        residuals =
            add_residuals(task, replayed, run, run, sqrt((double)(span - first)), residuals);
    }
    for (Key key = 0; key < KEY_COUNT; key++)
        *residuals++ = attempt->squares.free[key] ? PRIOR_WEIGHT * (at[key] - task->guess[key]) : 0;
    arena_free(&arena);
}

/* A key that ends beyond a bound is put on it, from where the next attempt can move it back. */
static void solve(Attempt *attempt)
{
    attempt->squares.context = attempt;
    attempt->cost = least_squares_solve(&attempt->squares, attempt->at, attempt->errors);
    for (Key key = 0; key < KEY_COUNT; key++) {
        double least = position_of(key, keys[key].least), most = position_of(key, keys[key].most);
        if (attempt->at[key] < least || attempt->at[key] > most) {
            attempt->at[key] = within(attempt->at[key], least, most);
            attempt->errors[key] = 0;
        }
    }
}

/* First guesses */

typedef double WindowFigure(const Window *window);

static double latency_of(const Window *window)
{
    return window->gauges[GAUGE_LATENCY];
}

static double cpu_use_of(const Window *window)
{
    return window->gauges[GAUGE_CPU];
}

static double size_of(const Window *window)
{
    return window->vms;
}

static double read_fraction_of(const Window *window)
{
    return window->demand.rate > 0 ? window->demand.read_fraction : NAN;
}

static double length_of(const Window *window)
{
    return to_seconds(window->to - window->from);
}

/* By Little's law. */
static double held_requests_of(const Window *window)
{
    return window->gauges[GAUGE_THROUGHPUT] * window->gauges[GAUGE_LATENCY];
}

static double think_time_of(const Window *window)
{
    return window->demand.rate / window->gauges[GAUGE_THROUGHPUT] - window->gauges[GAUGE_LATENCY];
}

static double rate_per_cpu_of(const Window *window)
{
    double rate = window->gauges[GAUGE_THROUGHPUT], cpus = window->cpus > 0 ? window->cpus : 1;
    return (isnan(rate) ? window->demand.rate : rate) / window->vms / cpus;
}

/* Over the windows that are fitted. */
static double quantile(const Recording *recording, WindowFigure *figure, double share)
{
    double *values = NEW_ARRAY(double, recording->windows.count);
    for (size_t i = 0; i < recording->windows.count; i++) {
        const Window *window = &recording->windows.items[i];
        values[i] = window->held_out ? NAN : figure(window);
    }
    double value = quantile_of(values, recording->windows.count, share);
    free(values);
    return value;
}

static double only_if(bool condition, double value)
{
    return condition ? value : NAN;
}

/* A distribution has other ways to give its mean and its shape. */
static bool is_given(const Task *task, Key key)
{
    Arena *arena = task->reader->arena;
    const Node *group = node_get(task->block, key == KEY_RESTART ? "restart" : "service");
    const Node *shape = node_get(group, "distribution");
    if (block_get(arena, task->block, keys[key].name))
        return true;
    if (!group || (key != KEY_SERVICE && key != KEY_SIGMA && key != KEY_RESTART))
        return false;
    if (group->kind != NODE_MAP || node_get(group, "min"))
        return true;
    if (key != KEY_SIGMA)
        return node_get(group, "median");
    return node_get(group, "sd") || (shape && shape->text && !same_text(shape->text, "lognormal"));
}

static void guess(Task *task)
{
    const Recording *recording = task->recording;
    bool users = recording->users;
    bool resized = quantile(recording, size_of, 0) < quantile(recording, size_of, 1);
    bool writes = quantile(recording, read_fraction_of, 0) < 0.995;
    bool has_cpu_use = quantile(recording, cpu_use_of, 1) > 0;
    double length_s = quantile(recording, length_of, 0.5);
    const double values[KEY_COUNT] = {
        [KEY_SERVICE] = 1e3 / fmax(quantile(recording, rate_per_cpu_of, 0.95), 1e-5),
        [KEY_BASE_LATENCY] = 1e3 * quantile(recording, latency_of, 0.1) / 2,
        [KEY_CONTENTION] = only_if(resized, 0.1),
        [KEY_THINK] = only_if(users, quantile(recording, think_time_of, 0.5)),
        [KEY_IDLE_CPU] = only_if(has_cpu_use, quantile(recording, cpu_use_of, 0.02) / 2),
        [KEY_BUSY_CPU] = only_if(has_cpu_use, quantile(recording, cpu_use_of, 0.98)),
        [KEY_TIMEOUT] = only_if(!users, quantile(recording, latency_of, 0.99)),
        [KEY_THREADS] = only_if(!users, 1.5 + quantile(recording, held_requests_of, 0.95)),
        [KEY_HEAVY_WRITES] = only_if(writes, 0.8),
        [KEY_LIGHT_WRITES] = only_if(writes, 0.9),
        [KEY_RESTART] = only_if(resized, 4 * length_s),
        [KEY_SLOWDOWN] = only_if(resized, 0.3),
        [KEY_WARM_TIME] = only_if(resized, 8 * length_s),
        [KEY_SIGMA] = 0.8,
    };
    for (Key key = 0; key < KEY_COUNT; key++)
        task->guess[key] = is_given(task, key) ? NAN : position_of(key, values[key]);
}

/* The cost has steep walls and false minima along the service time and the pause, so the solver
 * starts from the best of many values, from a twelfth of the guess to twice it. */
static void scan(Attempt *attempt, Key key)
{
    if (!attempt->squares.free[key])
        return;
    enum { BELOW = 10, COUNT = 14 };
    Unknowns points[COUNT] = {0};
    for (int i = 0; i < COUNT; i++) {
        memcpy(points[i].at, attempt->at, sizeof attempt->at);
        points[i].at[key] = attempt->task->guess[key] + 0.25 * (i - BELOW);
    }
    attempt->squares.context = attempt;
    double *residuals = least_squares_evaluate(&attempt->squares, points, COUNT);
    double least = INFINITY;
    size_t length = attempt->squares.residual_count;
    for (size_t i = 0; i < COUNT; i++) {
        double cost = 0;
        for (size_t row = i * length; row < (i + 1) * length; row++)
            cost += residuals[row] * residuals[row];
        if (cost < least) {
            least = cost;
            attempt->at[key] = points[i].at[key];
        }
    }
    free(residuals);
}

/* The fit */

/* Frees the keys from `first` on that go together. False if none is left that the runs could
 * show. */
static bool free_group(Attempt *attempt, Key first)
{
    bool freed = false;
    for (Key key = first; key == first || keys[key - 1].joins_next; key++) {
        bool wanted = isfinite(attempt->task->guess[key]) && !attempt->squares.free[key];
        attempt->squares.free[key] |= wanted;
        freed |= wanted;
    }
    return freed;
}

static Attempt first_attempt(const Task *task)
{
    Attempt attempt = {task,
                       {find_residuals, NULL,
                        GAUGE_COUNT * (task->spans.count + task->runs.count) + KEY_COUNT, KEY_COUNT,
                        .step = 0.04, .noisy = true, .least_gain = 2e-3, .threads = task->threads}};
    memcpy(attempt.at, task->guess, sizeof attempt.at);
    for (Key key = 0; key < KEY_OPTIONAL; key++)
        free_group(&attempt, key);

    /* The user has named these, and left the number to the fit. */
    if (node_get(task->block, "restart"))
        free_group(&attempt, KEY_RESTART);
    if (node_get(task->block, "warm_up"))
        free_group(&attempt, KEY_SLOWDOWN);
    if (node_get(node_get(task->block, "service"), "distribution"))
        free_group(&attempt, KEY_SIGMA);
    scan(&attempt, KEY_RESTART);
    scan(&attempt, KEY_SERVICE);
    scan(&attempt, KEY_RESTART);
    solve(&attempt);
    return attempt;
}

static void try_mechanisms(Attempt *best)
{
    for (Key key = KEY_OPTIONAL; key < KEY_COUNT; key++) {
        Attempt attempt = *best;
        if (keys[key - 1].joins_next || !free_group(&attempt, key))
            continue;
        if (key == KEY_THREADS)
            attempt.squares.free[KEY_TIMEOUT] = false; /* a closed loop has none */
        if (key == KEY_RESTART)
            scan(&attempt, key);
        solve(&attempt);
        if (best->cost - attempt.cost >
            LEAST_SAVING * best->cost + LEAST_SAVING_PER_SPAN * (double)best->task->spans.count)
            *best = attempt;
    }
}

/* Only the calm stretches show it, so here they count in full. */
static void refit_base_latency(Attempt *best)
{
    if (!best->squares.free[KEY_BASE_LATENCY])
        return;
    Task calm = *best->task;
    calm.floor_share = 0;
    Attempt attempt = *best;
    attempt.task = &calm;
    attempt.squares.free[KEY_BASE_LATENCY] = false;
    calm.block = block_at(&attempt, attempt.at, calm.reader->arena);
    for (Key key = 0; key < KEY_COUNT; key++)
        attempt.squares.free[key] = key == KEY_BASE_LATENCY;
    solve(&attempt);
    best->at[KEY_BASE_LATENCY] = attempt.at[KEY_BASE_LATENCY];
    best->errors[KEY_BASE_LATENCY] = attempt.errors[KEY_BASE_LATENCY];
}

static const char *guessed_keys(const Attempt *attempt, Arena *arena)
{
    double scatter = fmax(sqrt(attempt->cost / (double)attempt->task->spans.count / 2), 0.1);
    Text *list = text_in_arena(arena);
    for (Key key = 0; key < KEY_COUNT; key++)
        if (attempt->squares.free[key] && scatter * attempt->errors[key] > MOST_UNCERTAINTY)
            text_printf(list, "%s%s", list->length ? ", " : "", keys[key].name);
    return text_string(list);
}

static WindowSpans fitted_spans(const Recording *recording, size_t length)
{
    WindowSpans spans = spans_cut(recording, length);
    size_t fitted = 0;
    for (size_t i = 0; i < spans.count; i++)
        if (!spans.items[i].held_out)
            spans.items[fitted++] = spans.items[i];
    spans.count = fitted;
    return spans;
}

SeriesFit series_fit(const Recording *recording, const Node *block, int threads, Reader *reader)
{
    Task task = {recording,
                 block,
                 reader,
                 fitted_spans(recording, spans_usual_length(recording)),
                 fitted_spans(recording, SIZE_MAX),
                 .floor_share = 0.1,
                 .threads = threads};
    guess(&task);
    Attempt best = first_attempt(&task);
    try_mechanisms(&best);
    refit_base_latency(&best);
    SeriesFit fit = {block_at(&best, best.at, reader->arena), guessed_keys(&best, reader->arena)};
    array_free(&task.spans);
    array_free(&task.runs);
    return fit;
}
