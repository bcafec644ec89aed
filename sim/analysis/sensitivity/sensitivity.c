#include "sim/analysis/sensitivity/sensitivity.h"

#include "sim/analysis/key_axis.h"
#include "sim/analysis/policy_keys.h"
#include "sim/analysis/reshape.h"
#include "sim/analysis/sensitivity/expansion.h"
#include "sim/analysis/sensitivity/grid.h"
#include "sim/core/random.h"

enum { MOST_FITTED_POINTS = 2048, LEAST_POINTS_PER_KEY = 16, MOST_JACKKNIFE_GROUPS = 20 };

static const double most_unexplained = 0.1;

/* The runs of one policy at the points where it has any. */
typedef struct {
    ScoreTable *scores;
    const KeyAxis *axes; /* by key */
    size_t policy;
    const Point **points;
    Design design;
    KeySet keys;                /* those that are factors */
    const Expansion *expansion; /* NULL on a grid */
    int replications;
    bool doubtful;
    Arena arena;
} Response;

static MetricSeries series_of(const Response *response, size_t point)
{
    return runs_series(&response->points[point]->runs[response->policy], 0);
}

/* Takes about `most` points at random, if there are more. */
static void set_design(Response *response, KeySet keys, size_t most)
{
    const ScoreTable *scores = response->scores;
    Design *design = &response->design;
    *design = (Design){0};
    response->keys = keys;
    for (size_t i = 0; i < scores->point_count; i++) {
        const Runs *runs = &scores->points[i].runs[response->policy];
        if (!runs_estimate(runs, 0).n || mix64(i) % scores->point_count >= most)
            continue;
        response->points[design->point_count++] = &scores->points[i];
        response->replications =
            runs->count > response->replications ? runs->count : response->replications;
    }
    for (size_t key = 0; key < scores->key_count; key++) {
        if (!key_in(keys, key))
            continue;
        const KeyAxis *axis = &response->axes[key];
        int *levels = ARENA_ARRAY(&response->arena, int, design->point_count);
        for (size_t i = 0; i < design->point_count; i++)
            levels[i] = (int)axis->ranks[response->points[i]->values[key]];
        double *amounts = axis->amounts ? ARENA_ARRAY(&response->arena, double, axis->count) : NULL;
        for (size_t i = 0; amounts && i < axis->count; i++)
            amounts[i] = axis->amounts[axis->values[i]];
        design->factors[design->factor_count++] = (Factor){axis->count, amounts, levels};
    }
}

/* By point. Leaves out every `groups`-th replication from `first` on, where any others remain. */
static double *means_without(Response *response, int first, int groups)
{
    double *means = NEW_ARRAY(double, response->design.point_count);
    for (size_t point = 0; point < response->design.point_count; point++) {
        MetricSeries series = series_of(response, point);
        double sum = 0, count = 0;
        for (int i = 0; i < series.count; i++) {
            bool counts = i % groups != first && !isnan(series.values[i]);
            sum += counts ? series.values[i] : 0;
            count += counts;
        }
        means[point] = count > 0 ? sum / count : estimate_mean(series).mean;
    }
    return means;
}

/* The expected variance of the means over the points, if the keys did nothing. What a replication
 * does to all the points alike is no part of it. */
static double variance_by_chance(Response *response, const double *means)
{
    size_t points = response->design.point_count;
    double *deviations = ARENA_ARRAY(&response->arena, double, points), sum = 0, freedom = 0,
           runs = 0;
    for (int i = 0; i < response->replications; i++) {
        for (size_t point = 0; point < points; point++)
            deviations[point] = series_at(series_of(response, point), i) - means[point];
        Estimate deviation = estimate_mean((MetricSeries){deviations, (int)points});
        sum += deviation.n > 1 ? deviation.freedom * deviation.sd * deviation.sd : 0;
        freedom += fmax(deviation.freedom, 0);
        runs += deviation.n;
    }
    freedom -= (double)points - 1;
    return freedom > 0 ? sum / freedom / (runs / (double)points) : NAN;
}

static ExpansionFit fit_to(const Response *response, const double *means)
{
    return response->expansion ? expansion_fit(response->expansion, means)
                               : (ExpansionFit){grid_indices(&response->design, means)};
}

/* Half the 95% intervals, by the jackknife over groups of replications. NAN with one. */
static Indices jackknife_margins(Response *response)
{
    int groups = response->replications < MOST_JACKKNIFE_GROUPS ? response->replications
                                                                : MOST_JACKKNIFE_GROUPS;
    Indices trials[MOST_JACKKNIFE_GROUPS], margins = {0};
    for (int i = 0; i < groups; i++) {
        double *means = means_without(response, i, groups);
        trials[i] = fit_to(response, means).indices;
        free(means);
    }
    for (size_t factor = 0; factor < response->design.factor_count; factor++) {
        for (Order order = 0; order < ORDER_COUNT; order++) {
            double values[MOST_JACKKNIFE_GROUPS];
            for (int i = 0; i < groups; i++)
                values[i] = trials[i].of[factor][order];
            margins.of[factor][order] =
                (groups - 1) * estimate_margin(estimate_mean((MetricSeries){values, groups}));
        }
    }
    return margins;
}

/* Within 0 and 1, and without the dust of rounding. */
static double as_share(double value)
{
    return isnan(value) ? NAN : round(fmin(fmax(value, 0), 1) * 1e9) / 1e9;
}

static void warn_if_few(Response *response, double missed, const Warnings *warnings)
{
    const Design *design = &response->design;
    response->doubtful = missed > most_unexplained ||
                         design->point_count < LEAST_POINTS_PER_KEY * design->factor_count;
    if (response->doubtful)
        warn_at(warnings, (Origin){0},
                "%s: %zu points are too few to trust the shares of %zu key%s, and leave %s of "
                "the variance unexplained; sample more, or sweep a grid",
                response->scores->policies[response->policy].name, design->point_count,
                design->factor_count, design->factor_count == 1 ? "" : "s",
                share_text(missed).text);
}

/* `effects` are by key. What the fit misses, beyond chance, may be the work of any key. */
static void find_shares(Response *response, const double *means, double chance,
                        const Warnings *warnings, KeyEffect *effects)
{
    ExpansionFit fit = fit_to(response, means);
    Indices margins = jackknife_margins(response);
    double missed = fmax(fit.unexplained - fmax(chance, 0), 0);
    if (response->expansion)
        warn_if_few(response, missed, warnings);
    for (size_t key = 0, factor = 0; key < response->scores->key_count; key++) {
        effects[key] = (KeyEffect){response->policy, key, .chance = chance};
        if (!key_in(response->keys, key))
            continue;
        for (Order order = 0; order < ORDER_COUNT; order++) {
            double value = fit.indices.of[factor][order], margin = margins.of[factor][order];
            if (response->expansion)
                margin = hypot(fmax(margin, 0), 1.96 * fit.errors.of[factor][order]);
            effects[key].shares[order] = (Share){as_share(value), as_share(value - margin),
                                                 as_share(value + margin + missed)};
        }
        factor++;
    }
}

/* False if the metric does not vary. */
static bool find_effects(Response *response, const Warnings *warnings, KeyEffect *effects)
{
    ScoreTable *scores = response->scores;
    set_design(response, score_table_changing_keys(scores), scores->point_count);
    bool exact = grid_is_complete(&response->design);
    if (!exact)
        set_design(response, policy_keys_relevant(scores, (int)response->policy),
                   MOST_FITTED_POINTS);
    double *means = means_without(response, -1, 1);
    arena_defer(&response->arena, free, means);
    double sd = estimate_mean((MetricSeries){means, (int)response->design.point_count}).sd;
    if (!(sd > 0))
        return false;
    response->expansion =
        exact ? NULL : expansion_choose(&response->design, means, &response->arena);
    find_shares(response, means, as_share(variance_by_chance(response, means) / (sd * sd)),
                warnings, effects);
    return true;
}

bool sensitivity_find(ScoreTable *scores, const Warnings *warnings, Sensitivity *sensitivity,
                      Error *error)
{
    *sensitivity = (Sensitivity){0};
    KeySet keys = score_table_changing_keys(scores);
    if (!keys)
        return fail(error, "no swept key has more than one value here; `sweep` varies settings");
    KeyAxis axes[SCORE_TABLE_MOST_KEYS];
    for (size_t key = 0; key < scores->key_count; key++)
        axes[key] = key_axis_of(scores, key);
    const Point **points = ARENA_ARRAY(&scores->arena, const Point *, scores->point_count);
    for (size_t policy = 0; policy < scores->policy_count; policy++) {
        Response response = {scores, axes, policy, points};
        KeyEffect effects[SCORE_TABLE_MOST_KEYS];
        bool varies = find_effects(&response, warnings, effects);
        if (!varies)
            score_table_note(scores,
                             "The %s of %s does not vary over the points, so it has no shares.",
                             scores->metrics[0]->name, scores->policies[policy].name);
        for (size_t key = 0; key < scores->key_count; key++)
            if (key_in(keys, key))
                arena_push(&scores->arena, &sensitivity->effects,
                           varies
                               ? effects[key]
                               : (KeyEffect){policy, key, {{NAN, NAN, NAN}, {NAN, NAN, NAN}}, NAN});
        sensitivity->estimated |= response.expansion != NULL;
        sensitivity->doubtful |= response.doubtful;
        arena_free(&response.arena);
    }
    return true;
}
