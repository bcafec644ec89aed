/* The figure `sweep`: lines with bands along one key, or a heat map for each policy over two. */
#include "sim/report/figures/figure.h"

#include "base/units.h"
#include "sim/analysis/key_axis.h"
#include "sim/analysis/reshape.h"

typedef struct {
    KeyAxis axis;
    size_t key, places;
} Scale;

static Scale scale_of(ScoreTable *scores, KeySet keys, size_t most)
{
    Scale scale = {.key = (size_t)__builtin_ctzll(keys)};
    scale.axis = key_axis_of(scores, scale.key);
    scale.places = scale.axis.count < most ? scale.axis.count : most;
    return scale;
}

static size_t place_of(const Scale *scale, const Point *point)
{
    return scale->axis.ranks[point->values[scale->key]] * scale->places / scale->axis.count;
}

/* A generated quantity gets three digits. */
static const char *tick_of(const KeyAxis *axis, int value, bool rounded, Arena *arena)
{
    if (!rounded)
        return key_axis_value_name(axis->key, value, arena);
    const char *text = NULL;
    double amount = scan_number(arena_printf(arena, "%.3g", axis->amounts[value]), &text);
    return arena_printf(arena, "%g%s%s", amount, axis->unit ? " " : "",
                        axis->unit ? axis->unit : "");
}

/* Sets NAME_label, and NAME_tick with the middle value of each place. */
static void write_scale(Figure *figure, const char *name, const Scale *scale, bool with_unit)
{
    Arena *arena = &figure->comparison.scores.arena;
    const KeyAxis *axis = &scale->axis;
    bool rounded = false;
    for (size_t i = 0; axis->amounts && i < axis->count; i++)
        rounded |= strlen(axis->key->values.list.items[axis->values[i]]) > 6;
    const char **ticks = ARENA_ARRAY(arena, const char *, scale->places);
    for (size_t place = 0; place < scale->places; place++)
        ticks[place] =
            tick_of(axis, axis->values[(2 * place + 1) * axis->count / (2 * scale->places)],
                    rounded, arena);
    gnuplot_set_texts(&figure->data, arena_printf(arena, "%s_tick", name), ticks, scale->places);
    gnuplot_set_text(&figure->data, arena_printf(arena, "%s_label", name),
                     with_unit && axis->unit
                         ? arena_printf(arena, "%s (%s)", axis->key->name, axis->unit)
                         : axis->key->name);
}

/* Sums over the points of one policy that share a place. */
typedef struct {
    double count, amount, mean, margin, expected;
} Place;

/* By policy, then place along y, then along x. Without y, there is one row. */
static Place *fill_places(Comparison *comparison, const Scale *x, const Scale *y,
                          const double *expected)
{
    ScoreTable *scores = &comparison->scores;
    size_t rows = y ? y->places : 1, width = scores->policy_count;
    double scale = figure_scale(scores->metrics[0]);
    Place *places = ARENA_ARRAY(&scores->arena, Place, width * rows * x->places);
    for (size_t i = 0; i < comparison_rows(comparison); i++) {
        const Standing *standing = &comparison->standings[i];
        const Point *point = &scores->points[i / width];
        if (!standing->n)
            continue;
        size_t row = standing->policy * rows + (y ? place_of(y, point) : 0);
        Place *place = &places[row * x->places + place_of(x, point)];
        place->count++;
        place->amount += x->axis.amounts ? x->axis.amounts[point->values[x->key]]
                                         : (double)place_of(x, point) + 1;
        place->mean += scale * standing->mean;
        place->margin += scale * standing->margin;
        place->expected += expected ? scale * expected[i / width * width + standing->policy] : NAN;
    }
    return places;
}

static bool write_lines(Comparison *comparison, KeySet key, Figure *figure, Error *error)
{
    ScoreTable *scores = &comparison->scores;
    Scale x = scale_of(scores, key, LINE_MOST_PLACES);
    if (!x.axis.amounts && x.axis.count > LINE_MOST_PLACES)
        return fail(error,
                    "the %zu values of %s are more than the %d that fit an axis; use --where",
                    x.axis.count, x.axis.key->name, LINE_MOST_PLACES);
    const double *expected = figure_expected_means(comparison);
    Place *places = fill_places(comparison, &x, NULL, expected);
    Text *data = &figure->data;
    figure->script = "sweep.gp";
    x.axis.logarithmic = x.axis.amounts && x.axis.amounts[x.axis.values[0]] > 0 &&
                         figure_is_logarithmic(figure, LOG_X, false, x.axis.logarithmic);
    /* A logarithmic axis has few round ticks, so it names the values themselves if they fit. */
    bool ticked = x.axis.logarithmic && (double)x.places <= 1.45 * figure_layout_width(figure);
    figure->fitted_to_width = ticked;
    write_scale(figure, "x", &x, !ticked);
    gnuplot_set_number(data, "ticked", ticked);
    text_printf(data, "numeric = %d\nlogarithmic = %d\nexpects = %d\n", x.axis.amounts != NULL,
                x.axis.logarithmic, expected != NULL);
    text_add(data, "# For each policy: x, mean, margin, expected\n$lines << END\n");
    for (size_t i = 0; i < scores->policy_count * x.places; i++) {
        const Place *place = &places[i];
        GNUPLOT_ROW(data, place->amount / place->count, place->mean / place->count,
                    place->margin / place->count, place->expected / place->count);
        text_add(data, (i + 1) % x.places ? "" : "\n\n");
    }
    text_add(data, "END\n");
    text_printf(&figure->caption, "Mean %s along %s, with 95%% intervals.%s%s",
                scores->metrics[0]->name, x.axis.key->name,
                expected ? " Rings mark the expected means." : "",
                x.places < x.axis.count ? " Neighbouring values are averaged." : "");
    return true;
}

static void write_maps(Comparison *comparison, KeySet keys, Figure *figure)
{
    ScoreTable *scores = &comparison->scores;
    Scale x = scale_of(scores, keys, MAP_MOST_PLACES);
    Scale y = scale_of(scores, keys & (keys - 1), MAP_MOST_PLACES);
    if (x.axis.count == scores->point_count && y.axis.count == scores->point_count &&
        x.axis.amounts && y.axis.amounts) /* a random sample, of which a cell needs a few points */
        x.places = y.places =
            (size_t)fmin(ceil(sqrt((double)scores->point_count) / 2), MAP_MOST_PLACES);
    Place *places = fill_places(comparison, &x, &y, NULL);
    Text *data = &figure->data;
    figure->script = "heat_map.gp";
    write_scale(figure, "x", &x, false);
    write_scale(figure, "y", &y, false);
    text_add(data, "# policy, x, y, mean\n$cells << END\n");
    for (size_t i = 0; i < scores->policy_count * y.places * x.places; i++) {
        size_t row = i / x.places, policy = row / y.places;
        if (places[i].count > 0)
            GNUPLOT_ROW(data, (double)policy + 1, (double)(i % x.places) + 1,
                        (double)(row % y.places) + 1, places[i].mean / places[i].count);
    }
    text_add(data, "END\n");
    text_printf(&figure->caption, "Mean %s by %s and %s.%s", scores->metrics[0]->name,
                x.axis.key->name, y.axis.key->name,
                x.places < x.axis.count || y.places < y.axis.count
                    ? " Neighbouring values share a cell, and are averaged."
                    : "");
}

static KeySet beyond_two(KeySet keys)
{
    keys &= keys - 1;
    return keys & (keys - 1);
}

bool figure_sweep(const FigureRequest *request, Figure *figure, Error *error)
{
    const Revision *revision = request->results.revision;
    FigureRequest own = *request;
    CompareOptions *options = &own.options;
    options->keep_keys = true;
    for (size_t i = 0; own.along && i < revision->key_count && i < SCORE_TABLE_MOST_KEYS; i++)
        if (!same_text(revision->keys[i], own.along) &&
            !(options->between && same_text(revision->keys[i], options->between)))
            options->also_over |= (KeySet)1 << i;
    options->over.count = own.along ? 0 : options->over.count;
    ScoreTable *scores = &figure->comparison.scores;
    if (!figure_comparison(&own, figure, error) ||
        !figure_pool(own, beyond_two(score_table_changing_keys(scores)), figure, error) ||
        (own.along && score_table_key(scores, own.along, error) < 0) ||
        !figure_fits_policies(scores->policy_count, error))
        return false;
    KeySet keys = score_table_changing_keys(scores);
    if (!keys)
        return fail(error, "no swept key has more than one value here");
    if (__builtin_popcountll(keys) == 1)
        return write_lines(&figure->comparison, keys, figure, error);
    write_maps(&figure->comparison, keys, figure);
    return true;
}
