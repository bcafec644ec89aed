#include "sim/report/summary.h"

#include "base/units.h"
#include "sim/analysis/reshape.h"
#include "sim/study/sweep.h"

/* After a run, a longer table is pooled, and a larger study is left to `compare`. */
enum { SUMMARY_MOST_ROWS = 100, SUMMARY_MOST_RUNS = 200000 };

/* By BudgetStatus. */
static const char *const budget_words[] = {NULL, "kept", "kept?", "missed?", "missed"};

static const Column exact_columns[] = {
    {"n", CELL_INTEGER},
    {"mean", CELL_NUMBER},
    {"low", CELL_NUMBER},
    {"high", CELL_NUMBER},
    {"difference", CELL_NUMBER},
    {"difference_low", CELL_NUMBER},
    {"difference_high", CELL_NUMBER},
    {"p", CELL_NUMBER},
    {"effect", CELL_NUMBER},
    {"tied_with", CELL_TEXT},
    {0},
};

static const Column eye_columns[] = {
    {"n", CELL_INTEGER,
     .meaning = "The replications, each with other random numbers. Those that replay the same "
                "stretch of the load count as one."},
    {"mean", CELL_NUMBER,
     .meaning = "Over the replications, to the digits that its interval supports."},
    {"±95%", CELL_NUMBER,
     .meaning = "Half the width of the 95% confidence interval of the number to its left."},
    {"difference", CELL_NUMBER,
     .meaning = "This mean less that of the baseline, whose row has none."},
    {"±95%", CELL_NUMBER},
    {"p", CELL_NUMBER,
     .meaning = "The chance of so large a difference if there were really none, raised by Holm's "
                "method to allow for all the tests in the table. Below 0.05 is significant."},
    {"effect", CELL_NUMBER,
     .meaning = "The difference over its standard deviation between replications."},
    {"tied_with", CELL_TEXT,
     .meaning = "The ranks that do not differ significantly from this one."},
    {0},
};

static bool has_budget(const Comparison *comparison)
{
    return same_text(comparison->scores.metrics[comparison->shown - 1]->name, "slo_budget");
}

bool summary_shows_companion(const Comparison *comparison, size_t metric)
{
    const char *name = comparison->scores.metrics[metric]->name;
    return !(comparison->one_budget && same_text(name, "slo_budget")) &&
           !(comparison->by_budget && same_text(name, "reward"));
}

/* A mean of whole numbers is none, and every row has its budget, whether or not its policy read it.
 */
static Column companion_column(const Column *metric)
{
    bool is_budget = same_text(metric->name, "slo_budget");
    return (Column){
        metric->name, CELL_NUMBER, metric->unit,
        is_budget ? "The error budget: the part of the time in which the objective may be missed."
                  : metric->meaning};
}

static const Column *columns_of(const Comparison *comparison, SummaryForm form, Arena *arena)
{
    const ScoreTable *scores = &comparison->scores;
    ARRAY(Column) columns = {0};
    for (size_t key = 0; key < scores->key_count; key++)
        if (key_in(scores->varying, key))
            arena_push(arena, &columns, (Column){scores->keys[key].name, CELL_TEXT});
    arena_push(arena, &columns, (Column){"rank", CELL_INTEGER});
    arena_push(arena, &columns, (Column){comparison->contender, CELL_TEXT});
    for (size_t key = 0; key < scores->key_count; key++)
        if (key_in(scores->picked, key))
            arena_push(arena, &columns, (Column){scores->keys[key].name, CELL_TEXT});
    for (const Column *column = form == SUMMARY_EXACT ? exact_columns : eye_columns; column->name;
         column++) {
        arena_push(arena, &columns, *column);
        if (form == SUMMARY_NARROW && same_text(column->name, "mean"))
            columns.items[columns.count - 1].name = scores->metrics[0]->name;
    }
    for (size_t metric = 1; metric < comparison->shown; metric++)
        arena_push(arena, &columns, companion_column(scores->metrics[metric]));
    if (has_budget(comparison))
        arena_push(arena, &columns,
                   (Column){"budget", CELL_TEXT,
                            .meaning = "Whether slo_violation is within the error budget."});
    arena_push(arena, &columns, (Column){0});
    return columns.items;
}

static void add_lasting_text(Table *table, const char *text)
{
    array_push(&table->cells, (Cell){text ? CELL_TEXT : CELL_EMPTY, .text = text});
}

/* A cell for each of `keys`, which is empty unless the key is among the `filled`. */
static void add_values(Table *table, const ScoreTable *scores, const int *values, KeySet keys,
                       KeySet filled, bool for_the_eye)
{
    for (size_t key = 0; key < scores->key_count; key++) {
        if (!key_in(keys, key))
            continue;
        const char *text =
            key_in(filled, key) ? scores->keys[key].values.list.items[values[key]] : NULL;
        double number = 0;
        bool is_name = same_text(scores->keys[key].name, CASE_KEY);
        if (text && !for_the_eye && !is_name && parse_number(text, &number))
            table_add_number(table, number);
        else
            add_lasting_text(table, text);
    }
}

static Rounding apart_from_budget(const Comparison *comparison, const Runs *runs, size_t metric,
                                  double mean, Rounding rounding)
{
    if (!has_budget(comparison) ||
        !same_text(comparison->scores.metrics[metric]->name, "slo_violation"))
        return rounding;
    double budget = runs_estimate(runs, comparison->shown - 1).mean;
    return rounding_apart(rounding, mean, &budget, 1);
}

Rounding summary_mean_rounding(const Comparison *comparison, const Standing *standing)
{
    const ScoreTable *scores = &comparison->scores;
    const char *unit = scores->metrics[0]->unit;
    size_t count = scores->policy_count, point = (standing - comparison->standings) / count;
    Rounding rounding = rounding_by_margin(unit, standing->mean, standing->margin);
    for (size_t i = 0; i < count && count <= COMPARISON_MOST_TIED; i++) {
        const Standing *other = &standings_at(comparison, point)[i];
        if (other != standing && fabs(other->mean - standing->mean) < standing->margin)
            rounding = rounding_in_order(rounding, standing->mean,
                                         rounding_by_margin(unit, other->mean, other->margin),
                                         other->mean);
    }
    return apart_from_budget(comparison, &scores->points[point].runs[standing->policy], 0,
                             standing->mean, rounding);
}

Rounding summary_companion_rounding(const Comparison *comparison, const Runs *runs, size_t metric,
                                    double mean, double margin)
{
    const Column *column = comparison->scores.metrics[metric];
    if (same_text(column->name, "slo_budget"))
        return rounding_of_setting(column->unit, mean);
    return apart_from_budget(comparison, runs, metric, mean,
                             rounding_alone(column->unit, mean, margin));
}

/* About half the width of the 95% interval of Cohen's d_z, by its variance in large samples. */
static double effect_margin(const Standing *standing)
{
    return 2 * sqrt((1 + pow(standing->effect, 2) / 2) / standing->n);
}

typedef struct {
    const Comparison *comparison;
    SummaryForm form;
    KeySet keys; /* the swept ones that are shown */
    Margins margins;
    Table row;
} RowMaker;

static void add_exact_statistics(Table *table, const Standing *standing)
{
    const double numbers[] = {standing->mean,
                              standing->mean - standing->margin,
                              standing->mean + standing->margin,
                              standing->difference,
                              standing->difference - standing->difference_margin,
                              standing->difference + standing->difference_margin,
                              standing->p,
                              standing->effect};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        table_add_number(table, numbers[i]);
    add_lasting_text(table, standing->tied_with);
}

static void add_interval(Table *table, double centre, double margin, Rounding rounding)
{
    table_add_rounded(table, centre, rounding);
    table_add_rounded(table, margin, rounding_of_margin(rounding));
}

static void add_rounded_statistics(RowMaker *maker, const Standing *standing)
{
    Table *table = &maker->row;
    const Comparison *comparison = maker->comparison;
    bool narrow = maker->form == SUMMARY_NARROW;
    const char *unit = comparison->scores.metrics[0]->unit;
    add_interval(table, standing->mean, standing->margin,
                 summary_mean_rounding(comparison, standing));
    add_interval(table, standing->difference, standing->difference_margin,
                 rounding_of_difference(unit, standing->difference, standing->difference_margin));
    table_add_rounded(table, standing->p, rounding_of_p(standing->p, SIGNIFICANCE));
    table_add_rounded(table, narrow ? NAN : standing->effect,
                      rounding_by_margin(NULL, standing->effect, effect_margin(standing)));
    add_lasting_text(table, narrow || standing->n < 2 ? NULL : standing->tied_with);
}

/* A narrow table keeps what shows that a good mean was bought with a poor service. */
static bool is_kept_when_narrow(const char *metric)
{
    return starts_with(metric, "slo_") || same_text(metric, "jobs_failed");
}

static void add_companion(RowMaker *maker, const Runs *runs, size_t metric)
{
    Estimate own = runs_estimate(runs, metric);
    const char *name = maker->comparison->scores.metrics[metric]->name;
    if (maker->form == SUMMARY_EXACT)
        table_add_number(&maker->row, own.mean);
    else if (!summary_shows_companion(maker->comparison, metric) ||
             (maker->form == SUMMARY_NARROW && !is_kept_when_narrow(name)))
        table_add_empty(&maker->row);
    else
        table_add_rounded(
            &maker->row, own.mean,
            summary_companion_rounding(maker->comparison, runs, metric, own.mean,
                                       estimate_margin_reusing(own, &maker->margins)));
}

static void add_row(RowMaker *maker, size_t row)
{
    Table *table = &maker->row;
    const Comparison *comparison = maker->comparison;
    bool for_the_eye = maker->form != SUMMARY_EXACT;
    const ScoreTable *scores = &comparison->scores;
    const Point *point = &scores->points[row / scores->policy_count];
    const Standing *standing = &comparison->standings[row];
    const Runs *runs = &point->runs[standing->policy];
    add_values(table, scores, point->values, scores->varying, maker->keys, for_the_eye);
    table_add_integer_if(table, standing->rank, standing->rank);
    add_lasting_text(table, scores->policies[standing->policy].name);
    add_values(table, scores, runs->picked, scores->picked, runs->picked_keys, for_the_eye);
    table_add_integer(table, standing->n);
    if (for_the_eye)
        add_rounded_statistics(maker, standing);
    else
        add_exact_statistics(table, standing);
    for (size_t metric = 1; metric < comparison->shown; metric++)
        add_companion(maker, runs, metric);
    if (has_budget(comparison))
        add_lasting_text(table, budget_words[standing->budget]);
}

static const Cell *make_row(void *context, size_t row)
{
    RowMaker *maker = context;
    maker->row.cells.count = 0;
    add_row(maker, row);
    return maker->row.cells.items;
}

static void free_row(void *row)
{
    table_free(row);
}

RowSource summary_rows(Comparison *comparison, SummaryForm form)
{
    Arena *arena = &comparison->scores.arena;
    KeySet keys = form == SUMMARY_NARROW ? score_table_changing_keys(&comparison->scores)
                                         : comparison->scores.varying;
    RowMaker *maker = arena_copy(arena, &(RowMaker){comparison, form, keys}, sizeof *maker);
    arena_defer(arena, free_row, &maker->row);
    return (RowSource){columns_of(comparison, form, arena), comparison_rows(comparison), make_row,
                       maker};
}

const char *summary_title(Comparison *comparison)
{
    static const char *const directions[] = {[BETTER_NEITHER] = "",
                                             [BETTER_HIGHER] = ", higher is better",
                                             [BETTER_LOWER] = ", lower is better"};
    const Column *metric = comparison->scores.metrics[0];
    Text *title = text_in_arena(&comparison->scores.arena);
    text_add(title, metric->name);
    if (metric->unit)
        text_printf(title, " (%s)", unit_is_share(metric->unit) ? "%" : metric->unit);
    text_printf(title, "%s.%s",
                comparison->by_budget ? ", the least within the error budget being best"
                                      : directions[metric->better],
                text_string(comparison->method));
    return text_string(title);
}

const char *summary_legend(Comparison *comparison)
{
    ScoreTable *scores = &comparison->scores;
    bool tested = false, tied = false, unsure = false;
    for (size_t i = 0; i < comparison_rows(comparison); i++) {
        const Standing *standing = &comparison->standings[i];
        tested |= !isnan(standing->p);
        tied |= standing->tied_with && standing->n > 1;
        unsure |=
            standing->budget == BUDGET_PERHAPS_KEPT || standing->budget == BUDGET_PERHAPS_MISSED;
    }
    bool in_points = unit_is_percentage(scores->metrics[0]->unit);
    Text *legend = text_in_arena(&scores->arena);
    if (scores->policy_count > 1)
        text_printf(legend, " Differences are from %s%s%s.",
                    scores->policies[comparison->baseline].name,
                    in_points ? ", in percentage points (pp)" : "",
                    tested ? ", paired by replication; p is Holm-adjusted" : "");
    if (tied)
        text_add(legend, " tied_with lists the ranks that do not differ significantly.");
    if (unsure)
        text_add(legend, " With a ?, the 95% interval of the violations straddles the budget.");
    return text_string(legend) + (legend->length > 0);
}

static SummaryForm form_for(Format format)
{
    if (format_is_exact(format))
        return SUMMARY_EXACT;
    return format == FORMAT_LATEX ? SUMMARY_NARROW : SUMMARY_ROUNDED;
}

void summary_print_comparison(Comparison *comparison, Format format, FILE *out)
{
    bool prose = format_has_prose(format);
    const Revision *revision = comparison->scores.revision;
    if (prose)
        format_sentence(arena_printf(&comparison->scores.arena, "%s, revision %d: %s",
                                     revision->study, revision->number, summary_title(comparison)),
                        format, out);
    fputs(format == FORMAT_TEXT ? "\n" : "", out);
    RowSource rows = summary_rows(comparison, form_for(format));
    format_rows(&rows, format, out);

    const Names *notes = &comparison->scores.notes;
    const char *legend = summary_legend(comparison);
    fputs(prose && (*legend || *comparison->objective || notes->list.count) ? "\n" : "", out);
    if (prose && *legend)
        format_sentence(legend, format, out);
    if (!prose && comparison->method->length)
        format_remark("note", text_string(comparison->method) + 1, format, out);
    if (*comparison->objective)
        format_remark("note", comparison->objective, format, out);
    for (size_t i = 0; i < notes->list.count; i++)
        format_remark("note", notes->list.items[i], format, out);
}

bool summary_print(OpenRevision results, const char *metric, Format format, FILE *out, Error *error)
{
    const Revision *revision = results.revision;
    size_t rows = revision->point_count * revision->policy_count;
    bool pooled = format_has_prose(format) && rows > SUMMARY_MOST_ROWS && revision->key_count;
    if (pooled && rows * revision->replications > SUMMARY_MOST_RUNS) {
        fprintf(out, "The comparison has %zu rows; 'tirasim compare' prints them.\n", rows);
        return true;
    }
    CompareOptions options = {.metric = metric};
    ScoreTable points = {0};
    Comparison comparison = {0};
    bool ok = !pooled || score_table_load(results, NULL, 0, &points, error);
    if (ok && pooled)
        compare_options_widen(&options, &points);
    ok = ok && comparison_make(results, &options, &comparison, error);
    if (ok && pooled)
        score_table_note(&comparison.scores, "'tirasim compare' shows each of the %zu points.",
                         revision->point_count);
    if (ok)
        summary_print_comparison(&comparison, format, out);
    score_table_free(&comparison.scores);
    score_table_free(&points);
    return ok;
}
