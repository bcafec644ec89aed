/* The figure `search`: the candidates that `tune` tried, in the order in which it came to them. */
#include "sim/report/figures/figure.h"

#include "sim/store/searches.h"
#include "sim/study/result_columns.h"

#include <gsl/gsl_statistics_double.h>

/* Adds the candidates of one search, and the best so far among those within the budget. Poor ones
 * would squeeze the rest, so the axis spans no more than from the choice to the median. */
static void write_search(Database *database, int64_t revision_id, int search, const Column *metric,
                         Figure *figure, double ends[2])
{
    sqlite3_stmt *row = database_prepare(
        database,
        "SELECT after_runs + 1, estimate, over_budget, chosen FROM stored_candidates WHERE "
        "revision_id = %lld AND search = %d AND estimate NOT NULL ORDER BY after_runs",
        revision_id, search);
    ARRAY(double) shown = {0};
    double sign = metric->better == BETTER_HIGHER ? -1 : 1, best = NAN, cells[4];
    while (database_next(database, row)) {
        double estimate = figure_scale(metric) * column_numbers(row, 0, cells)[1];
        bool over = cells[2] != 0, chosen = cells[3] != 0;
        best = over ? best : sign * fmin(sign * best, sign * estimate);
        GNUPLOT_ROW(&figure->data, cells[0], estimate, over, chosen, best);
        if (!over || chosen)
            array_push(&shown, estimate);
        ends[0] = chosen ? fmin(ends[0], estimate) : ends[0];
        ends[1] = chosen ? fmax(ends[1], estimate) : ends[1];
    }
    double median = gsl_stats_median(shown.items, 1, shown.count);
    ends[0] = fmin(ends[0], fmin(median, best));
    ends[1] = fmax(ends[1], fmax(median, best));
    text_add(&figure->data, "\n\n");
    array_free(&shown);
}

bool figure_search(const FigureRequest *request, Figure *figure, Error *error)
{
    Database *database = store_database(request->results.store);
    const Revision *revision = request->results.revision;
    if (!searches_exist(database, "main"))
        return fail(error, "the study was not tuned; 'tirasim tune' does that");
    sqlite3_stmt *row = database_prepare(
        database,
        "SELECT search, metric, runs FROM stored_searches WHERE revision_id = %lld AND search < %d "
        "AND settings NOT NULL ORDER BY search",
        revision->id, (int)revision->policy_count);
    Arena *arena = &figure->comparison.scores.arena;
    Words names = {0};
    const Column *metric = NULL;
    double ends[] = {INFINITY, -INFINITY}, runs = 0;
    text_add(&figure->data,
             "# run, estimate, over budget, chosen, best so far\n$candidates << END\n");
    while (database_next(database, row)) {
        int search = sqlite3_column_int(row, 0);
        if (search < 0 || !(metric = metric_find(column_text(row, 1), error)))
            continue;
        arena_push(arena, &names, revision->policies[search].name);
        runs = fmax(runs, sqlite3_column_int(row, 2));
        write_search(database, revision->id, search, metric, figure, ends);
    }
    text_add(&figure->data, "END\n");
    if (!metric)
        return fail(error, "this revision was not tuned; 'tirasim tune' does that");
    double room = fmax(0.25 * (ends[1] - ends[0]), 0.02 * fabs(ends[1]) + 1e-9);
    figure->script = "search.gp";
    figure_set_policies(figure, revision, names.items, names.count);
    figure_set_metric(figure, metric);
    gnuplot_set_number(&figure->data, "runs", runs);
    gnuplot_set_number(&figure->data, "low", ends[0] - room);
    gnuplot_set_number(&figure->data, "high", ends[1] + room);
    text_printf(
        &figure->caption,
        "The search%s. Each mark is a candidate's estimated %s, at the run that first tried "
        "it; the poorest are off the scale. Lines follow the best so far, and the large "
        "marks were chosen. Crosses are over budget. These estimates flatter the best, as the "
        "comparison does not.",
        revision->point_count > 1 ? ", at the first point of any sweep" : "", metric->name);
    return figure_fits_policies(names.count, error);
}
