/* The figures of means with their intervals: `compare` and `tradeoff`. */
#include "sim/report/figure.h"

#include "sim/results/reshape.h"

enum { COMPARE_MOST_ROWS = 150, TRADEOFF_MOST_MARKS = 2000 };

static const char *describe(Samples *samples, const int *values, KeySet keys)
{
    Text text = {0};
    samples_describe(samples, values, keys, &text);
    const char *copy = arena_string(&samples->arena, text.bytes, text.length);
    text_free(&text);
    return copy;
}

/* A policy's name with any value picked for it, or for a lone policy, the point's. */
static const char *row_label(Samples *samples, const Point *point, int policy, KeySet keys)
{
    const char *name = samples->policies[policy].name;
    const int *picked = point->runs[policy].picked;
    if (samples->policy_count == 1 && keys)
        return describe(samples, point->values, keys);
    for (size_t key = 0; picked && key < samples->key_count; key++)
        if (key_in(samples->picked, key))
            name = arena_printf(&samples->arena, "%s, %s", name,
                                samples->keys[key].values.list.items[picked[key]]);
    return name;
}

/* Each point's rows follow a heading, which has an empty row of its own. */
static void write_rows(Comparison *comparison, const double *expected, Text *data)
{
    Samples *samples = &comparison->samples;
    KeySet keys = samples_changing_keys(samples);
    Words labels = {0};
    Text headings = {0};
    size_t heading_count = 0;
    text_add(data, "# row, policy, mean, margin, difference, margin, expected\n$rows << END\n");
    for (size_t i = 0; i < samples->point_count; i++) {
        const Point *point = &samples->points[i];
        if (keys && samples->policy_count > 1) {
            array_push(&labels, "");
            text_printf(&headings, "heading_row[%zu] = %zu; heading[%zu] = ", heading_count + 1,
                        labels.count, heading_count + 1);
            gnuplot_quote(&headings, describe(samples, point->values, keys), 70);
            text_add(&headings, "\n");
            heading_count++;
        }
        const Standing *standing = standings_at(comparison, i);
        for (const Standing *end = standing + samples->policy_count; standing < end; standing++) {
            array_push(&labels, row_label(samples, point, standing->policy, keys));
            bool base = (size_t)standing->policy == comparison->baseline && standing->n;
            GNUPLOT_ROW(data, (double)labels.count, standing->policy + 1, standing->mean,
                        standing->margin, base ? 0 : standing->difference,
                        standing->difference_margin,
                        expected ? expected[i * samples->policy_count + standing->policy] : NAN);
        }
    }
    text_printf(data,
                "END\nheadings = %zu\narray heading[headings + 1]\n"
                "array heading_row[headings + 1]\n%s",
                heading_count, text_string(&headings));
    gnuplot_set_texts(data, "label", labels.items, labels.count);
    array_free(&labels);
    text_free(&headings);
}

bool figure_compare(const FigureRequest *request, Figure *figure, Error *error)
{
    Comparison comparison;
    const Samples *samples = &comparison.samples;
    bool ok = figure_comparison(request, &request->question, figure, &comparison, error);
    size_t rows = samples->point_count * samples->policy_count;
    if (ok && rows > COMPARE_MOST_ROWS)
        ok = fail(error, "%zu rows are more than the %d that fit a figure; use --where or --over",
                  rows, COMPARE_MOST_ROWS);
    if (ok) {
        double *expected = figure_expected_means(request, &comparison);
        const char *baseline = samples->policies[comparison.baseline].name;
        figure->script = "compare.gp";
        gnuplot_set_number(&figure->data, "expects", expected != NULL);
        text_add(&figure->data, "baseline = ");
        gnuplot_quote(&figure->data, baseline, 20);
        text_add(&figure->data, "\n");
        write_rows(&comparison, expected, &figure->data);
        text_printf(&figure->caption, "Mean %s with 95%% intervals", samples->metrics[0]->name);
        if (samples->policy_count > 1)
            text_printf(&figure->caption, ", and paired differences from %s", baseline);
        text_add(&figure->caption, expected ? ". Rings mark the expected means." : ".");
        free(expected);
    }
    comparison_free(&comparison);
    return ok;
}

typedef struct {
    int policy;
    double cost, cost_margin;
    Estimate violation;
    bool on_front;
} Mark;

typedef ARRAY(Mark) Marks;

static int best_first(const void *a, const void *b, void *descending)
{
    const Mark *x = a, *y = b;
    if (x->cost != y->cost)
        return (x->cost > y->cost) == *(bool *)descending ? -1 : 1;
    return (x->violation.mean > y->violation.mean) - (x->violation.mean < y->violation.mean);
}

Estimate figure_violations(const Comparison *comparison, size_t point, int policy)
{
    const Samples *samples = &comparison->samples;
    for (size_t metric = 0; metric < comparison->shown; metric++)
        if (same_text(samples->metrics[metric]->name, "slo_violation"))
            return estimate_mean(runs_series(&samples->points[point].runs[policy], metric));
    return (Estimate){.mean = NAN};
}

static bool more_is_better(const Comparison *comparison)
{
    return comparison->samples.metrics[0]->better == BETTER_HIGHER;
}

/* From the best cost to the worst, a mark is on the Pareto front if it has fewer violations than
 * all before it. */
static Marks marks_of(const Comparison *comparison)
{
    const Samples *samples = &comparison->samples;
    Marks marks = {0};
    for (size_t i = 0; i < samples->point_count * samples->policy_count; i++) {
        const Standing *standing = &comparison->standings[i];
        Estimate violation =
            figure_violations(comparison, i / samples->policy_count, standing->policy);
        if (standing->n && violation.n)
            array_push(&marks,
                       (Mark){standing->policy, standing->mean, standing->margin, violation});
    }
    if (marks.count)
        qsort_r(marks.items, marks.count, sizeof *marks.items, best_first,
                &(bool){more_is_better(comparison)});
    double fewest = INFINITY;
    for (size_t i = 0; i < marks.count; i++) {
        marks.items[i].on_front = marks.items[i].violation.mean < fewest;
        fewest = fmin(fewest, marks.items[i].violation.mean);
    }
    return marks;
}

static void write_marks(const Comparison *comparison, const Marks *marks, Figure *figure)
{
    size_t stride = marks->count / TRADEOFF_MOST_MARKS + 1;
    Text *data = &figure->data;
    gnuplot_set_number(data, "marks", (double)marks->count);
    text_add(data, "# policy, cost, margin, violations in %, margin\n$marks << END\n");
    for (size_t i = 0; i < marks->count; i++) {
        const Mark *mark = &marks->items[i];
        if (mark->on_front || i % stride == 0)
            GNUPLOT_ROW(data, mark->policy + 1, mark->cost, mark->cost_margin,
                        100 * mark->violation.mean, 100 * estimate_margin(mark->violation));
    }
    text_add(data, "END\n$front << END\n");
    for (size_t i = 0; i < marks->count; i++)
        if (marks->items[i].on_front)
            GNUPLOT_ROW(data, marks->items[i].cost, 100 * marks->items[i].violation.mean);
    text_add(data, "END\n");
    text_printf(&figure->caption,
                "SLO violations against %s; lower %s is better. The grey line "
                "is the Pareto front: what nothing else beats on both.",
                comparison->samples.metrics[0]->name,
                more_is_better(comparison) ? "right" : "left");
    if (comparison->samples.point_count > 1)
        text_add(&figure->caption, " A policy has a mark for each point of the sweep.");
    if (stride > 1)
        text_printf(&figure->caption, " Off the front, one mark in %zu is drawn.", stride);
}

bool figure_tradeoff(const FigureRequest *request, Figure *figure, Error *error)
{
    Question question = request->question;
    question.metric = question.metric ? question.metric : "cost";
    Comparison comparison;
    bool ok = figure_comparison(request, &question, figure, &comparison, error) &&
              figure_fits_policies(comparison.samples.policy_count, error);
    Marks marks = ok ? marks_of(&comparison) : (Marks){0};
    if (ok && !marks.count)
        ok = fail(error, "no run has both %s and slo_violation", question.metric);
    if (ok) {
        figure->script = "tradeoff.gp";
        write_marks(&comparison, &marks, figure);
    }
    array_free(&marks);
    comparison_free(&comparison);
    return ok;
}
