/* The figure `sensitivity`: each key's shares of the variance, under a heading for each policy. */
#include "sim/report/figures/figure.h"

#include "sim/analysis/sensitivity/sensitivity.h"

/* A key that does nothing to one of several policies is left out, as it is mostly another's. */
static void write_rows(ScoreTable *scores, const Sensitivity *sensitivity, FigureRows *rows,
                       Text *data)
{
    text_add(
        data,
        "# row, policy, and in %: first order, total, its low, its high, chance\n$rows << END\n");
    size_t headed = SIZE_MAX;
    for (size_t i = 0; i < sensitivity->effects.count; i++) {
        const KeyEffect *effect = &sensitivity->effects.items[i];
        Share total = effect->shares[ORDER_TOTAL];
        if (isnan(total.value) ||
            (scores->policy_count > 1 && !(fmax(total.value, total.high) > 0)))
            continue;
        if (scores->policy_count > 1 && headed != effect->policy)
            figure_rows_add(rows, scores->policies[effect->policy].name, true);
        headed = effect->policy;
        GNUPLOT_ROW(data, figure_rows_add(rows, scores->keys[effect->key].name, false),
                    (double)effect->policy + 1, 100 * effect->shares[ORDER_FIRST].value,
                    100 * total.value, 100 * total.low, 100 * total.high, 100 * effect->chance);
    }
    text_add(data, "END\n");
}

bool figure_sensitivity(const FigureRequest *request, Figure *figure, Error *error)
{
    FigureRequest own = *request;
    own.options.keep_keys = true;
    ScoreTable *scores = &figure->comparison.scores;
    Sensitivity sensitivity;
    if (!figure_comparison(&own, figure, error) ||
        !sensitivity_find(scores, request->warnings, &sensitivity, error))
        return false;
    FigureRows rows = {&scores->arena};
    write_rows(scores, &sensitivity, &rows, &figure->data);
    if (!rows.labels.count)
        return fail(error, "%s does not vary over the points", scores->metrics[0]->name);
    if (rows.labels.count > FIGURE_MOST_ROWS)
        return fail(error, "%zu rows are more than the %d that fit a figure; use --where or --over",
                    rows.labels.count, FIGURE_MOST_ROWS);
    figure->script = "sensitivity.gp";
    figure_set_rows(figure, &rows);
    gnuplot_set_text(&figure->data, "metric", scores->metrics[0]->name);
    text_printf(&figure->caption,
                "Each key's share of the variance of %s over the points (Sobol' indices%s): alone, "
                "and with its interactions, which has a 95%% interval.",
                scores->metrics[0]->name, sensitivity.estimated ? ", estimated from a sample" : "");
    text_add(&figure->caption,
             sensitivity.doubtful ? " The points are too few to trust them." : "");
    return true;
}
