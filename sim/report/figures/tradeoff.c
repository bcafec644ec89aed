/* The figure `tradeoff`: a cost against SLO violations, with each policy's frontier. */
#include "sim/report/figures/figure.h"

#include "sim/analysis/key_axis.h"
#include "sim/analysis/policy_keys.h"
#include "sim/analysis/reshape.h"

/* Beyond FEW_MARKS, marks are small and without intervals, and only the front is named. */
enum { FEW_MARKS = 60, MOST_NAME_CHARACTERS = 16 };

/* In inches: a character, and the room that a mark takes. */
static const double character_width = 0.072, line_height = 0.14, mark_width = 0.11;

/* Violations that span more than this ratio get a logarithmic axis. */
static const double widest_linear = 30;

typedef struct {
    int policy;
    const Point *point;
    double cost, cost_margin, violation, violation_margin; /* violations in % */
    bool on_front; /* no other mark of its policy beats it on both */
} Mark;

/* A place on the panel, in inches from the lower left. */
typedef struct {
    double x, y, half_width;
} Box;

typedef struct {
    double low, high; /* the ends */
    double length;    /* in inches, about */
    bool logarithmic;
} Scale;

typedef struct {
    ScoreTable *scores;
    int metric; /* of the x axis */
    ARRAY(Mark) marks;
    ARRAY(double) budgets; /* in %, each once */
    Scale x, y;
    double zero; /* where no violations are drawn, if y is logarithmic; otherwise 0 */
    ARRAY(Box) taken;
    Words names;
    Text *places;
} Chart;

static int best_first(const void *a, const void *b, void *descending)
{
    const Mark *x = a, *y = b;
    if (x->cost != y->cost)
        return (x->cost > y->cost) == *(bool *)descending ? -1 : 1;
    if (x->violation != y->violation)
        return x->violation > y->violation ? 1 : -1;
    return x->policy != y->policy ? x->policy - y->policy
                                  : (x->point > y->point) - (x->point < y->point);
}

static bool more_is_better(const Chart *chart)
{
    return chart->scores->metrics[chart->metric]->better == BETTER_HIGHER;
}

static void add_budget(Chart *chart, double budget)
{
    for (size_t i = 0; i < chart->budgets.count; i++)
        if (fabs(chart->budgets.items[i] - budget) < 1e-9)
            return;
    if (!isnan(budget) && chart->budgets.count <= TRADEOFF_MOST_BUDGETS)
        arena_push(&chart->scores->arena, &chart->budgets, budget);
}

static void find_marks(const Comparison *comparison, Chart *chart)
{
    const ScoreTable *scores = chart->scores;
    double scale = figure_scale(scores->metrics[chart->metric]);
    for (size_t i = 0; i < comparison_rows(comparison); i++) {
        int policy = comparison->standings[i].policy;
        const Point *point = &scores->points[i / scores->policy_count];
        Estimate cost = runs_estimate(&point->runs[policy], chart->metric);
        Estimate violation = score_table_estimate(scores, &point->runs[policy], "slo_violation");
        add_budget(chart,
                   100 * score_table_estimate(scores, &point->runs[policy], "slo_budget").mean);
        if (cost.n && violation.n)
            arena_push(&chart->scores->arena, &chart->marks,
                       (Mark){policy, point, scale * cost.mean, scale * estimate_margin(cost),
                              100 * violation.mean, 100 * estimate_margin(violation)});
    }
}

/* From the best cost to the worst, a mark is on its policy's front if it has fewer violations than
 * all before it. Of a policy's marks in one place, the first stands for all. */
static void find_fronts(Chart *chart)
{
    Mark *marks = chart->marks.items;
    qsort_r(marks, chart->marks.count, sizeof *marks, best_first, &(bool){more_is_better(chart)});
    const Mark **best =
        ARENA_ARRAY(&chart->scores->arena, const Mark *, chart->scores->policy_count);
    size_t kept = 0;
    for (const Mark *mark = marks; mark < marks + chart->marks.count; mark++) {
        const Mark *last = kept ? &marks[kept - 1] : NULL;
        if (last && last->policy == mark->policy && last->cost == mark->cost &&
            last->violation == mark->violation)
            continue;
        Mark *own = &marks[kept++];
        *own = *mark;
        own->on_front = !best[own->policy] || own->violation < best[own->policy]->violation;
        best[own->policy] = own->on_front ? own : best[own->policy];
    }
    chart->marks.count = kept;
}

/* The axis holds the intervals that are drawn, up to half of their means. */
static void set_x(Chart *chart, const Figure *figure)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < chart->marks.count; i++) {
        const Mark *mark = &chart->marks.items[i];
        double margin = chart->marks.count <= FEW_MARKS ? fmax(mark->cost_margin, 0) : 0;
        margin = fmin(margin, fabs(mark->cost) / 2);
        low = fmin(low, mark->cost - margin);
        high = fmax(high, mark->cost + margin);
    }
    double pad = high > low ? 0.07 * (high - low) : fmax(0.1 * fabs(high), high == 0);
    chart->x = (Scale){low - pad, high + pad, figure_layout_width(figure) - 1};
    if (low > 0 && figure_is_logarithmic(figure, LOG_X, false, false)) {
        double factor = high > low ? pow(high / low, 0.07) : 1.1;
        chart->x = (Scale){low / factor, high * factor, chart->x.length, true};
    }
}

static void set_y(Chart *chart, const Figure *figure)
{
    double least = INFINITY, most = 0, top = 0; /* the least above 0 */
    bool any_zero = false;
    for (size_t i = 0; i < chart->marks.count + chart->budgets.count; i++) {
        Mark mark = i < chart->marks.count
                        ? chart->marks.items[i]
                        : (Mark){.violation = chart->budgets.items[i - chart->marks.count]};
        least = mark.violation > 0 ? fmin(least, mark.violation) : least;
        most = fmax(most, mark.violation);
        top = fmax(top, mark.violation +
                            (chart->marks.count <= FEW_MARKS ? fmax(mark.violation_margin, 0) : 0));
        any_zero |= mark.violation == 0;
    }
    top = top > 0 ? fmin(top, 100) : 1;
    double length = figure->style.height > 0 ? fmax(figure->style.height - 0.9, 0.5)
                                             : fmin(3.3, 0.55 * figure_layout_width(figure));
    chart->y = (Scale){-0.032 * top, 1.07 * top, length};
    if (most > 0 && figure_is_logarithmic(figure, LOG_Y, true, most >= widest_linear * least)) {
        double lowest = any_zero ? least / fmax(pow(top / least, 0.2), 3) : least;
        double factor = fmax(pow(top / lowest, 0.05), 1.1);
        chart->zero = any_zero ? lowest : 0;
        chart->y = (Scale){lowest / factor, top * factor, length, true};
    }
}

static void write_scale(Text *data, char name, Scale scale)
{
    text_printf(data, "%c_low = %.17e; %c_high = %.17e; %c_logarithmic = %d\n", name, scale.low,
                name, scale.high, name, scale.logarithmic);
}

static double place_on(Scale scale, double value)
{
    return scale.length * (scale.logarithmic ? log(value / scale.low) / log(scale.high / scale.low)
                                             : (value - scale.low) / (scale.high - scale.low));
}

static Box box_of(const Chart *chart, const Mark *mark)
{
    return (Box){place_on(chart->x, mark->cost),
                 place_on(chart->y, fmax(mark->violation, chart->zero)), mark_width / 2};
}

static bool is_free(const Chart *chart, Box box)
{
    for (const Box *other = chart->taken.items; other < chart->taken.items + chart->taken.count;
         other++)
        if (fabs(other->x - box.x) < other->half_width + box.half_width &&
            fabs(other->y - box.y) < 0.8 * line_height)
            return false;
    return box.x > box.half_width && box.x + box.half_width < chart->x.length &&
           box.y > line_height / 2 && box.y < chart->y.length;
}

/* Sets a text beside its mark, on the first side where it covers nothing, if there is one. */
static bool place_name(Chart *chart, const Mark *mark, const char *text)
{
    static const double sides[][2] = {{1, 0.6}, {-1, 0.6}, {1, -0.6}, {-1, -0.6},
                                      {1, 0},   {-1, 0},   {0, 1},    {0, -1}};
    Box centre = box_of(chart, mark);
    double half_width = character_width * (double)utf8_characters(text) / 2;
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        Box box = {centre.x + sides[i][0] * (half_width + 0.55 * mark_width),
                   centre.y + sides[i][1] * line_height, half_width};
        if (!is_free(chart, box))
            continue;
        arena_push(&chart->scores->arena, &chart->taken, box);
        text_add(chart->places, "set label ");
        gnuplot_quote(chart->places, text, MOST_NAME_CHARACTERS);
        text_printf(chart->places, " at graph %.4f, %.4f center front tc ls %d\n",
                    box.x / chart->x.length, box.y / chart->y.length, mark->policy + 1);
        return true;
    }
    return false;
}

/* A policy's one key, if its values are short enough to stand beside the marks; or -1. */
static int naming_key(ScoreTable *scores, KeySet keys)
{
    if (__builtin_popcountll(keys) != 1)
        return -1;
    const SweptKey *key = &scores->keys[__builtin_ctzll(keys)];
    for (int value = 0; value < (int)key->values.list.count; value++)
        if (value >= TRADEOFF_MOST_MARKS ||
            utf8_characters(key_axis_value_name(key, value, &scores->arena)) > MOST_NAME_CHARACTERS)
            return -1;
    return __builtin_ctzll(keys);
}

/* By the value of the one key that moves its policy, or else by a number that is explained below
 * the panel. Returns that key, as a set, if it was used. */
static KeySet name_mark(Chart *chart, const Mark *mark, KeySet relevant, bool may_list)
{
    ScoreTable *scores = chart->scores;
    const int *values = mark->point->values;
    int key = naming_key(scores, relevant);
    if (key >= 0)
        return place_name(chart, mark,
                          key_axis_value_name(&scores->keys[key], values[key], &scores->arena))
                   ? relevant
                   : 0;
    if (relevant && may_list && chart->names.count < TRADEOFF_MOST_NAMES &&
        place_name(chart, mark, arena_printf(&scores->arena, "%zu", chart->names.count + 1)))
        arena_push(&scores->arena, &chart->names, key_axis_point_name(scores, values, relevant));
    return 0;
}

static bool crosses_a_mark(const Chart *chart, Box box)
{
    for (size_t i = 0; i < chart->marks.count; i++)
        if (fabs(box_of(chart, &chart->marks.items[i]).x - box.x) < box.half_width + mark_width / 2)
            return true;
    return false;
}

/* Where the script writes "budget": above the last one's line, as far right as it is clear of every
 * mark's interval. If it is nowhere clear, at the right. */
static Box budget_label_box(const Chart *chart)
{
    double half_width = character_width * (double)strlen("budget") / 2;
    double budget = fmax(chart->budgets.items[chart->budgets.count - 1], chart->zero);
    Box right = {0.99 * chart->x.length - half_width, place_on(chart->y, budget) + line_height / 2,
                 half_width};
    Box box = right;
    while (box.x > half_width && crosses_a_mark(chart, box))
        box.x -= character_width;
    return box.x > half_width ? box : right;
}

/* Names the points of the marks, those on a front first. A narrow figure has no room for a list. */
static void write_names(Chart *chart, Figure *figure)
{
    ScoreTable *scores = chart->scores;
    size_t count = chart->marks.count, tried = 0;
    KeySet *relevant = ARENA_ARRAY(&scores->arena, KeySet, scores->policy_count), used = 0;
    scores->metric_count -= chart->budgets.count > 0; /* slo_budget, the last, moves no mark */
    for (size_t i = 0; i < scores->policy_count; i++)
        relevant[i] = policy_keys_relevant(scores, (int)i);
    if (chart->budgets.count) {
        Box label = budget_label_box(chart);
        arena_push(&scores->arena, &chart->taken, label);
        gnuplot_set_number(&figure->data, "budget_label_end",
                           (label.x + label.half_width) / chart->x.length);
    }
    for (size_t i = 0; i < count && count <= TRADEOFF_MOST_MARKS; i++)
        arena_push(&scores->arena, &chart->taken, box_of(chart, &chart->marks.items[i]));
    for (size_t i = 0; i < (count <= FEW_MARKS ? 2 : 1) * count && tried < TRADEOFF_MOST_MARKS;
         i++) {
        const Mark *mark = &chart->marks.items[i % count];
        if (mark->on_front != (i < count))
            continue;
        used |= name_mark(chart, mark, relevant[mark->policy],
                          chart->x.length >= 4 && figure->style.height == 0);
        tried++;
    }
    gnuplot_set_long_texts(&figure->data, "point", &chart->names);
    text_add(&figure->data, text_string(chart->places));
    for (size_t key = 0; key < scores->key_count; key++)
        if (key_in(used, key))
            text_printf(&figure->caption, "%s%s%s",
                        (size_t)__builtin_ctzll(used) == key
                            ? " Where there is room, marks are labelled with "
                            : " or ",
                        scores->keys[key].name, used >> key > 1 ? "" : ".");
    if (chart->names.count)
        text_add(&figure->caption, " A policy has a mark for each point of the sweep; those that "
                                   "are numbered are listed below.");
}

/* A block for each policy, with its front and every `stride`-th mark, or with 0 no others. */
static void write_blocks(const Chart *chart, size_t stride, Text *data)
{
    const Mark *marks = chart->marks.items;
    for (int policy = 0; policy < (int)chart->scores->policy_count; policy++) {
        GNUPLOT_ROW(data, NAN, NAN, NAN, NAN); /* a block must not be empty */
        for (size_t i = 0; i < chart->marks.count; i++)
            if (marks[i].policy == policy && (marks[i].on_front || (stride && i % stride == 0)))
                GNUPLOT_ROW(data, marks[i].cost, marks[i].cost_margin, marks[i].violation,
                            marks[i].violation_margin);
        text_add(data, "\n\n");
    }
    text_add(data, "END\n");
}

static void write_marks(const Chart *chart, Figure *figure)
{
    size_t count = chart->marks.count, stride = count / TRADEOFF_MOST_MARKS + 1;
    Text *data = &figure->data;
    gnuplot_set_number(data, "few", count <= FEW_MARKS);
    text_add(data, "# For each policy: cost, margin, violations in %, margin\n$marks << END\n");
    write_blocks(chart, stride, data);
    text_add(data, "$fronts << END\n");
    write_blocks(chart, 0, data);
    text_add(data, "$front << END\n");
    double fewest = INFINITY;
    size_t on_front = 0;
    for (const Mark *mark = chart->marks.items; mark < chart->marks.items + count; mark++) {
        if (mark->violation < fewest)
            GNUPLOT_ROW(data, mark->cost, mark->violation);
        on_front += mark->violation < fewest;
        fewest = fmin(fewest, mark->violation);
    }
    text_add(data, "END\n");
    text_printf(&figure->caption, "SLO violations against %s; lower %s is better.",
                chart->scores->metrics[chart->metric]->name,
                more_is_better(chart) ? "right" : "left");
    if (on_front > 1)
        text_add(&figure->caption,
                 " The grey line is the Pareto front: what nothing else beats on both.");
    if (chart->scores->point_count > 1)
        text_add(&figure->caption, " Each policy's line is the front of its own points.");
    if (stride > 1)
        text_printf(&figure->caption, " Off the fronts, one mark in %zu is drawn.", stride);
}

static void write_axes(const Chart *chart, Text *data)
{
    write_scale(data, 'x', chart->x);
    write_scale(data, 'y', chart->y);
    size_t budgets = chart->budgets.count <= TRADEOFF_MOST_BUDGETS ? chart->budgets.count : 0;
    text_printf(data, "zero = %e\nbudgets = %zu\narray budget[budgets + 1]\n", chart->zero,
                budgets);
    for (size_t i = 0; i < budgets; i++)
        text_printf(data, "budget[%zu] = %e\n", i + 1, chart->budgets.items[i]);
}

bool figure_tradeoff(const FigureRequest *request, Figure *figure, Error *error)
{
    FigureRequest own = *request;
    const char *metric = own.options.metric ? own.options.metric : "cost";
    if (!own.options.best) /* which picks as `compare` does, and not the cheapest */
        own.options.metric = metric;
    ScoreTable *scores = &figure->comparison.scores;
    if (!figure_comparison(&own, figure, error) ||
        !figure_fits_policies(scores->policy_count, error))
        return false;
    Chart chart = {scores, score_table_metric(scores, metric),
                   .places = text_in_arena(&scores->arena)};
    if (chart.metric >= 0)
        find_marks(&figure->comparison, &chart);
    if (!chart.marks.count)
        return fail(error, "no run has both %s and slo_violation", metric);
    figure->script = "tradeoff.gp";
    figure->fitted_to_width = true;
    figure_set_metric(figure, scores->metrics[chart.metric]);
    find_fronts(&chart);
    set_x(&chart, figure);
    set_y(&chart, figure);
    write_axes(&chart, &figure->data);
    write_marks(&chart, figure);
    write_names(&chart, figure);
    text_printf(&figure->caption, " %s", figure->comparison.objective);
    return true;
}
