/* The figure `compare`: means and differences, with their intervals. */
#include "sim/report/figures/figure.h"

#include "sim/analysis/key_axis.h"
#include "sim/analysis/reshape.h"

/* A policy's name with any value picked for it, or for a lone policy, the point's. */
static const char *row_label(ScoreTable *scores, const Point *point, int policy, KeySet keys)
{
    const char *name = scores->policies[policy].name;
    const Runs *runs = &point->runs[policy];
    if (scores->policy_count == 1 && keys)
        return key_axis_point_name(scores, point->values, keys);
    for (size_t key = 0; key < scores->key_count; key++)
        if (key_in(runs->picked_keys, key))
            name = arena_printf(
                &scores->arena, "%s, %s", name,
                key_axis_value_name(&scores->keys[key], runs->picked[key], &scores->arena));
    return name;
}

/* Each point's rows follow a heading, which has an empty row of its own. Returns whether any is
 * starred. */
static bool write_rows(Figure *figure, const double *expected)
{
    const Comparison *comparison = &figure->comparison;
    ScoreTable *scores = &figure->comparison.scores;
    KeySet keys = score_table_changing_keys(scores);
    FigureRows rows = {&scores->arena};
    double scale = figure_scale(scores->metrics[0]);
    bool starred = false;
    text_add(&figure->data,
             "# row, policy, mean, margin, difference, margin, expected\n$rows << END\n");
    for (size_t i = 0; i < scores->point_count; i++) {
        const Point *point = &scores->points[i];
        if (keys && scores->policy_count > 1)
            figure_rows_add(&rows, key_axis_point_name(scores, point->values, keys), true);
        const Standing *standing = standings_at(comparison, i);
        for (const Standing *end = standing + scores->policy_count; standing < end; standing++) {
            bool missed = budget_is_missed(standing->budget);
            bool base = (size_t)standing->policy == comparison->baseline && standing->n;
            const char *label =
                arena_printf(&scores->arena, "%s%s",
                             row_label(scores, point, standing->policy, keys), missed ? " *" : "");
            GNUPLOT_ROW(
                &figure->data, figure_rows_add(&rows, label, false), standing->policy + 1,
                scale * standing->mean, scale * standing->margin,
                base ? 0 : scale * standing->difference, scale * standing->difference_margin,
                expected ? scale * expected[i * scores->policy_count + standing->policy] : NAN);
            starred |= missed;
        }
    }
    text_add(&figure->data, "END\n");
    figure_set_rows(figure, &rows);
    return starred;
}

static bool has_differences(const Comparison *comparison)
{
    for (size_t i = 0; i < comparison_rows(comparison); i++)
        if (!isnan(comparison->standings[i].difference))
            return true;
    return false;
}

bool figure_compare(const FigureRequest *request, Figure *figure, Error *error)
{
    Comparison *comparison = &figure->comparison;
    const ScoreTable *scores = &comparison->scores;
    if (!figure_comparison(request, figure, error))
        return false;
    if (comparison_rows(comparison) > FIGURE_MOST_ROWS && scores->policy_count > 1 &&
        !figure_pool(*request, score_table_changing_keys(scores), figure, error))
        return false;
    if (comparison_rows(comparison) > FIGURE_MOST_ROWS)
        return fail(error, "%zu rows are more than the %d that fit a figure; use --where or --over",
                    comparison_rows(comparison), FIGURE_MOST_ROWS);
    const double *expected = figure_expected_means(comparison);
    const char *baseline = scores->policies[comparison->baseline].name;
    bool paired = has_differences(comparison);
    figure->script = "compare.gp";
    text_printf(&figure->data, "expects = %d\nbaseline = ", expected != NULL);
    gnuplot_quote(&figure->data, baseline, 20);
    text_printf(&figure->data, "\npaired = %d\n", paired);
    bool starred = write_rows(figure, expected);
    text_printf(&figure->caption, "Mean %s with 95%% intervals", scores->metrics[0]->name);
    if (paired)
        text_printf(&figure->caption, ", and paired differences from %s%s", baseline,
                    unit_is_percentage(scores->metrics[0]->unit) ? ", in percentage points" : "");
    text_add(&figure->caption, expected ? ". Rings mark the expected means." : ".");
    text_add(&figure->caption, starred ? " Those with a star miss the error budget." : "");
    return true;
}
