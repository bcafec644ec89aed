/* The figures of recorded runs: `timeline`, `learning`, `latency` and `queues`. */
#include "sim/report/figures/figure.h"

#include "sim/analysis/key_axis.h"

enum { MOST_OVERLAID = 4, LEAST_WIDTH_OF_ROWS = 6 /* inches */ };

typedef struct {
    const FigureRequest *request;
    Database *database;
    RecordedRuns recorded;
    Arena *arena;
    Figure *figure;
    Error *error;
    double from_s, to_s; /* as asked for, or NAN */
} Drawing;

typedef struct {
    double first_s, last_s, most_rows; /* over the runs; NAN if they have no rows */
    const char *condition;
    double unit_s, bin_s; /* a bin of 0 keeps every row */
    bool in_steps;        /* a scenario, whose clock counts steps */
    bool from_start;      /* the first row is drawn from the start of its window */
} Span;

static double column_number(sqlite3_stmt *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL ? NAN
                                                           : sqlite3_column_double(row, column);
}

/* The rows of a query, as one block of the data. Unless `opening` is NAN, the first row is also
 * given at that time. */
static void write_block(Drawing *drawing, double opening, sqlite3_stmt *row)
{
    for (bool first = true; database_next(drawing->database, row); first = false) {
        double numbers[16];
        int count = sqlite3_column_count(row);
        for (int i = 0; i < count; i++)
            numbers[i] = column_number(row, i);
        if (first && !isnan(opening)) {
            numbers[0] = opening;
            gnuplot_add_row(&drawing->figure->data, numbers, count);
            numbers[0] = column_number(row, 0);
        }
        gnuplot_add_row(&drawing->figure->data, numbers, count);
    }
    text_add(&drawing->figure->data, "\n\n");
}

/* Drops the runs without such rows in a table, and names the rest as the figure's policies. */
static bool keep_runs_with(Drawing *drawing, const char *table, const char *condition)
{
    RecordedRuns *recorded = &drawing->recorded;
    const char **names = ARENA_ARRAY(drawing->arena, const char *, recorded->runs.count);
    size_t count = 0;
    for (size_t i = 0; i < recorded->runs.count; i++) {
        RecordedRun run = recorded->runs.items[i];
        if (!database_integer(drawing->database, "SELECT 1 FROM stored_%s WHERE %s AND %s LIMIT 1",
                              table, run.where, condition))
            continue;
        names[count] = run.policy;
        recorded->runs.items[count++] = run;
    }
    recorded->runs.count = count;
    if (count)
        figure_set_policies(drawing->figure, drawing->request->results.revision, names, count);
    return count;
}

/* SQL for the times of the request, or else `usual`. */
static const char *time_condition(const Drawing *drawing, const char *usual)
{
    if (isnan(drawing->from_s) && isnan(drawing->to_s))
        return usual;
    return arena_printf(drawing->arena, "time_s BETWEEN %.17g AND %.17g", fmax(drawing->from_s, 0),
                        fmin(drawing->to_s, 1e18));
}

/* A round span that gives at most so many bins. Over long times it is whole days or weeks, so that
 * their cycles become bands in place of a blur or a zigzag. */
static double round_bin(const Span *span, double most_bins)
{
    static const double spans[] = {1,   2,   5,    10,   30,   60,    120,  300,
                                   600, 900, 1800, 3600, 7200, 10800, 21600};
    double day = to_seconds(DAY), whole = span->last_s - span->first_s, least = whole / most_bins;
    double unit = whole > 200 * day && least > day ? 7 * day : day;
    if (span->in_steps)
        unit = pow(10, floor(log10(least)));
    for (size_t i = 0; !span->in_steps && whole < 35 * day && i < COUNT_OF(spans); i++)
        if (spans[i] >= least)
            return spans[i];
    return ceil(least / unit) * unit;
}

static void set_clock(Drawing *drawing, Span *span)
{
    const char *unit = NULL;
    /* Two days that follow a fortnight of training read better as 14 to 16 than as 336 to 384. */
    double extent_s = fmin(span->last_s, 2 * (span->last_s - span->first_s));
    span->unit_s = span->in_steps ? 1 : time_unit(extent_s, &unit);
    Text *data = &drawing->figure->data;
    gnuplot_set_text(data, "time_label",
                     unit ? arena_printf(drawing->arena, "time (%s)", unit) : "step");
    gnuplot_set_number(data, "first_time", span->first_s / span->unit_s);
    gnuplot_set_number(data, "last_time",
                       (span->last_s > span->first_s ? span->last_s : span->first_s + 1) /
                           span->unit_s);
}

static Span span_of_steps(Drawing *drawing, const char *condition, double most_bins)
{
    Span span = {NAN, NAN, NAN, condition};
    const RecordedRuns *recorded = &drawing->recorded;
    /* The steps of all policies are on one clock, and each begins where the last ended. */
    const char *run = recorded->runs.items[0].where;
    sqlite3_stmt *row = database_prepare(
        drawing->database,
        "SELECT (SELECT ifnull(max(time_s), 0) FROM stored_steps WHERE %s AND time_s < first), "
        "last, steps, (SELECT cost IS NULL FROM stored_results WHERE %s) FROM (SELECT min(time_s) "
        "AS first, max(time_s) AS last, count(*) AS steps FROM stored_steps WHERE %s AND %s)",
        run, run, run, condition);
    while (database_next(drawing->database, row))
        span = (Span){column_number(row, 0), column_number(row, 1), column_number(row, 2),
                      condition, .in_steps = sqlite3_column_int(row, 3)};
    double step_s = (span.last_s - span.first_s) / span.most_rows;
    if (span.most_rows > most_bins)
        span.bin_s = round_bin(&span, most_bins);
    set_clock(drawing, &span);
    gnuplot_set_number(&drawing->figure->data, "crowding",
                       span.bin_s > 0 ? span.bin_s / step_s : 1);
    return span;
}

/* A block for each run: the time, then `columns`, which are aggregates over a bin. */
static void write_steps(Drawing *drawing, const Span *span, const char *columns)
{
    text_printf(&drawing->figure->data, "# For each policy: time, %s\n$steps << END\n", columns);
    const char *bin =
        span->bin_s > 0
            ? arena_printf(drawing->arena, "CAST((time_s - %.17g) / %.17g - 1e-9 AS INTEGER)",
                           span->first_s, span->bin_s)
            : "time_s";
    for (size_t i = 0; i < drawing->recorded.runs.count; i++)
        write_block(drawing, span->from_start ? span->first_s / span->unit_s : NAN,
                    database_prepare(drawing->database,
                                     "SELECT avg(time_s) / %.17g, %s FROM stored_steps WHERE "
                                     "%s AND %s GROUP BY %s ORDER BY 1",
                                     span->unit_s, columns, drawing->recorded.runs.items[i].where,
                                     span->condition, bin));
    text_add(&drawing->figure->data, "END\n");
}

static void caption_bins(Drawing *drawing, const Span *span, const char *rest)
{
    const char *width =
        span->in_steps ? arena_printf(drawing->arena, "%.0f steps", span->bin_s)
                       : arena_text(drawing->arena, duration_text(from_seconds(span->bin_s)).text);
    if (span->bin_s > 0)
        text_printf(&drawing->figure->caption, " Lines are means over %s%s.", width, rest);
}

static bool draw_timeline(Drawing *drawing)
{
    const char *condition = time_condition(drawing, "phase = 'evaluate'");
    if (!keep_runs_with(drawing, "steps", condition))
        return fail(
            drawing->error,
            "the recorded runs have no steps in that span; YARN jobs alone have only `queues`");
    bool overlaid = drawing->recorded.runs.count <= MOST_OVERLAID ||
                    figure_layout_width(drawing->figure) < LEAST_WIDTH_OF_ROWS;
    Span span = span_of_steps(drawing, condition, overlaid ? 900 : 300);
    span.from_start = true;
    drawing->figure->script = "timeline.gp";
    gnuplot_set_number(&drawing->figure->data, "overlaid", overlaid);
    gnuplot_set_text(&drawing->figure->data, "rate_unit", span.in_steps ? "" : " (ops/s)");
    write_steps(drawing, &span,
                "avg(offered_rate), min(offered_rate), max(offered_rate), avg(capacity), avg(vms), "
                "min(vms), max(vms), avg(latency_ms), min(latency_ms), max(latency_ms)");
    text_printf(&drawing->figure->caption, "The offered load, and each policy's capacity%s, in %s.",
                span.in_steps ? " and VMs" : ", VMs and mean latency", drawing->recorded.place);
    caption_bins(drawing, &span, ", and bands span the least to the most");
    return true;
}

static bool draw_learning(Drawing *drawing)
{
    const char *condition = time_condition(drawing, "phase = 'train'");
    if (!keep_runs_with(drawing, "steps", condition))
        return fail(drawing->error, "the recorded runs have no training steps; `train` adds them");
    Span span = span_of_steps(drawing, condition, 30);
    drawing->figure->script = "learning.gp";
    write_steps(drawing, &span, "avg(reward), avg(states)");
    text_printf(&drawing->figure->caption,
                "Reward and states during training, exploration included, in %s.",
                drawing->recorded.place);
    caption_bins(drawing, &span, "");
    return true;
}

static bool draw_latency(Drawing *drawing)
{
    static const char served[] = "latency_ms > 0";
    if (!keep_runs_with(drawing, "latencies", served))
        return fail(drawing->error, "the recorded runs have no latencies, which need a cluster");
    drawing->figure->script = "latency.gp";
    text_add(&drawing->figure->data, "# For each policy: quantile, ms\n$latencies << END\n");
    for (size_t i = 0; i < drawing->recorded.runs.count; i++)
        write_block(drawing, NAN,
                    database_prepare(drawing->database,
                                     "SELECT quantile, latency_ms FROM stored_latencies "
                                     "WHERE %s AND %s ORDER BY quantile",
                                     drawing->recorded.runs.items[i].where, served));
    text_add(&drawing->figure->data, "END\n");
    text_printf(&drawing->figure->caption,
                "The latency of the requests served during evaluation, in %s.",
                drawing->recorded.place);
    return true;
}

/* A row stands until the next, so each bin gives its peak, and then its last row to carry on.
 * What is pending is stacked on what is used, so the peak is that of their sum. */
static void write_queue(Drawing *drawing, const Span *span, const char *rows, const char *queue)
{
    write_block(
        drawing, NAN,
        database_prepare(
            drawing->database,
            "WITH own AS (SELECT *, CAST(time_s / %f AS INTEGER) AS bin FROM %s WHERE title = %Q) "
            "SELECT time / %f, used_mb / 1024., pending_mb / 1024., guaranteed_mb / 1024., "
            "max_mb / 1024., preempted FROM ("
            "SELECT min(time_s) AS time, max(used_mb) AS used_mb, "
            "max(used_mb + pending_mb) - max(used_mb) AS pending_mb, "
            "guaranteed_mb, max_mb, sum(preemptions) AS preempted FROM own GROUP BY bin UNION ALL "
            "SELECT max(time_s), used_mb, pending_mb, guaranteed_mb, max_mb, 0 FROM own GROUP BY "
            "bin HAVING count(*) > 1 UNION ALL "
            "SELECT %f + 0 * max(time_s), used_mb, pending_mb, guaranteed_mb, max_mb, 0 FROM own) "
            "ORDER BY 1",
            span->bin_s, rows, queue, span->unit_s, span->last_s));
}

static bool draw_queues(Drawing *drawing)
{
    if (!keep_runs_with(drawing, "queue_usage", "1"))
        return fail(drawing->error, "the recorded runs have no queues, which need a `yarn` block");
    Database *database = drawing->database;
    const RecordedRun *run = &drawing->recorded.runs.items[0];
    const char *rows = arena_printf(drawing->arena,
                                    "(SELECT *, coalesce(subcluster || ': ', '') || queue || "
                                    "coalesce(' [' || label || ']', '') "
                                    "AS title FROM stored_queue_usage WHERE %s)",
                                    run->where);
    double end_s = (double)database_integer(
        database,
        "SELECT max(time_s) + 0.999 FROM (SELECT time_s FROM %s UNION ALL SELECT time_s FROM "
        "stored_steps WHERE %s)",
        rows, run->where);
    Span span = {fmax(drawing->from_s, 0), fmin(drawing->to_s, end_s)};
    if (span.first_s >= span.last_s && span.first_s > 0)
        return fail(drawing->error, "the recorded run has no queues in that span");
    span.bin_s = fmax((span.last_s - span.first_s) / 400, 0.001);
    set_clock(drawing, &span);

    Words queues = {0};
    sqlite3_stmt *row = database_prepare(
        database,
        "SELECT title FROM %s GROUP BY title ORDER BY max(used_mb + pending_mb) DESC, title", rows);
    while (database_next(database, row))
        arena_push(drawing->arena, &queues, column_copy(row, 0, drawing->arena));
    size_t shown = queues.count < FIGURE_MOST_QUEUES ? queues.count : FIGURE_MOST_QUEUES;
    Figure *figure = drawing->figure;
    figure->script = "queues.gp";
    gnuplot_set_texts(&figure->data, "queue", queues.items, shown);
    text_add(&figure->data, "# For each queue: time, GiB used, pending, guaranteed and at most, "
                            "preemptions\n$usage << END\n");
    for (size_t i = 0; i < shown; i++)
        write_queue(drawing, &span, rows, queues.items[i]);
    text_add(&figure->data, "END\n");
    text_printf(&figure->caption, "The memory of each queue, for %s in %s.", run->policy,
                drawing->recorded.place);
    if (shown < queues.count)
        text_printf(&figure->caption, " These are the busiest %zu of %zu.", shown, queues.count);
    return true;
}

static double seconds_of(Drawing *drawing, FigureTime time)
{
    if (!time.given)
        return NAN;
    Time training =
        !time.moment.from_evaluation
            ? 0
            : database_integer(
                  drawing->database,
                  "SELECT round(max(time_s) * 1e9) FROM stored_steps WHERE %s AND phase = 'train'",
                  drawing->recorded.runs.items[0].where);
    return to_seconds(moment_time(time.moment, training));
}

static bool draw_recorded_runs(const FigureRequest *request, Figure *figure, Error *error,
                               bool (*draw)(Drawing *))
{
    Drawing drawing = {request, store_database(request->results.store), .figure = figure,
                       .error = error};
    drawing.arena = &drawing.recorded.scores.arena;
    bool ok = recorded_runs_find(request->results, &request->options.where, request->replication,
                                 &drawing.recorded, error);
    ok = ok && (draw == draw_queues || figure_fits_policies(drawing.recorded.runs.count, error));
    if (ok) {
        drawing.from_s = seconds_of(&drawing, request->from);
        drawing.to_s = seconds_of(&drawing, request->to);
        ok = draw(&drawing);
    }
    score_table_free(&drawing.recorded.scores);
    return database_check(drawing.database, error) && ok;
}

bool figure_timeline(const FigureRequest *request, Figure *figure, Error *error)
{
    return draw_recorded_runs(request, figure, error, draw_timeline);
}

bool figure_learning(const FigureRequest *request, Figure *figure, Error *error)
{
    return draw_recorded_runs(request, figure, error, draw_learning);
}

bool figure_latency(const FigureRequest *request, Figure *figure, Error *error)
{
    return draw_recorded_runs(request, figure, error, draw_latency);
}

bool figure_queues(const FigureRequest *request, Figure *figure, Error *error)
{
    return draw_recorded_runs(request, figure, error, draw_queues);
}
