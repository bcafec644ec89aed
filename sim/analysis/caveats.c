#include "sim/analysis/caveats.h"

#include "sim/analysis/budget.h"
#include "sim/analysis/regret.h"
#include "sim/analysis/run_count.h"
#include "sim/store/searches.h"

const char *const caveat_columns[] = {
    "least_needed_vms", "most_needed_vms", "unservable", "slo_latency_ms", "slo_served",
    "slo_percentile",   "slo_budget",      "stretch",    "varied_load",    "unattended"};

/* A column that is the same for every policy, from the first that has runs. */
static MetricSeries fact_at(const ScoreTable *scores, size_t point, const char *column)
{
    const Runs *runs = scores->points[point].runs, *last = runs + scores->policy_count - 1;
    while (runs < last && runs->count == 0)
        runs++;
    return score_table_series(scores, runs, column);
}

/* Of a column over the points. The ends are NAN if none has a value. */
typedef struct {
    double least, most;
    size_t points; /* that have a value */
} Extent;

static Extent extent_of(const ScoreTable *scores, const char *column)
{
    Extent extent = {NAN, NAN};
    for (size_t point = 0; point < scores->point_count; point++) {
        double value = estimate_mean(fact_at(scores, point, column)).mean;
        extent = (Extent){fmin(extent.least, value), fmax(extent.most, value),
                          extent.points + !isnan(value)};
    }
    return extent;
}

/* Of a setting in `unit`. A bound on latency may have been computed, so it gets fewer digits. */
static NumberText end_text(double value, const char *unit)
{
    return rounded(value, same_text(unit, "ms") ? rounding_by_margin(unit, value, NAN)
                                                : rounding_of_setting(unit, value));
}

static const char *extent_text(ScoreTable *scores, Extent extent, const char *unit)
{
    NumberText least = end_text(extent.least, unit), most = end_text(extent.most, unit);
    return same_text(least.text, most.text)
               ? arena_text(&scores->arena, least.text)
               : arena_printf(&scores->arena, "%s to %s", least.text, most.text);
}

/* What the bound on latency applies to, at so many points: "mean", "p95" or "mean or p90 to 99". */
static const char *latency_measure(ScoreTable *scores, size_t points)
{
    Extent percentile = extent_of(scores, "slo_percentile");
    if (!percentile.points)
        return "mean";
    return arena_printf(&scores->arena, "%sp%s", percentile.points < points ? "mean or " : "",
                        extent_text(scores, percentile, "percentile"));
}

const char *caveats_objective(ScoreTable *scores)
{
    Extent served = extent_of(scores, "slo_served"), latency = extent_of(scores, "slo_latency_ms");
    if (!served.points)
        return !extent_of(scores, "slo_violation").points
                   ? ""
                   : "The objective is the study's control.slo; these runs, of an earlier release, "
                     "had no bound on latency unless it gives one.";
    Text *sentence = text_in_arena(&scores->arena);
    text_printf(sentence, "The objective: each window serves at least %s of its load, ",
                extent_text(scores, served, "share"));
    if (latency.points)
        text_printf(sentence, "with a %s latency of at most %s ms",
                    latency_measure(scores, latency.points), extent_text(scores, latency, "ms"));
    if (latency.points < served.points)
        text_add(sentence, latency.points ? " or at any latency" : "at any latency");
    Extent percentile = extent_of(scores, "slo_percentile"),
           budget = extent_of(scores, "slo_budget");
    bool varies = percentile.most > percentile.least || served.most > served.least ||
                  latency.most > latency.least ||
                  (latency.points && latency.points < served.points);
    text_add(sentence, varies ? ", depending on the point." : ".");
    if (budget.points)
        text_printf(sentence, " The error budget lets it be missed %s of the time.",
                    extent_text(scores, budget, "share"));
    return text_string(sentence);
}

static void note_absent_runs(ScoreTable *scores)
{
    Store *store = scores->store;
    sqlite3_stmt *row = run_count_failures(store);
    while (database_next(store_database(store), row))
        score_table_note(scores, "%s: %s of its runs failed and are left out, one with: %s",
                         column_text(row, 0), column_text(row, 1), column_text(row, 2));
    RunCount count = run_count((OpenRevision){store, scores->revision});
    if (count.missing > 0)
        score_table_note(scores,
                         "%lld of the study's %lld runs are missing; 'tirasim run' adds them, or "
                         "'tirasim merge' if other shards have them.",
                         count.missing, count.planned);
}

bool caveats_absences(ScoreTable *scores, Error *error)
{
    if (!score_table_is_complete(scores))
        note_absent_runs(scores);
    Database *database = store_database(scores->store);
    sqlite3_stmt *row = database_prepare(
        database, "SELECT count(*), outcome, job, reason FROM jobs WHERE EXISTS (SELECT 1 FROM "
                  "stored_jobs) AND start_s IS NULL AND outcome <> 'waiting' GROUP BY outcome");
    while (database_next(database, row))
        score_table_note(scores, "Jobs %s before they started, in all runs: %s. One is %s: %s.",
                         column_text(row, 1), column_text(row, 0), column_text(row, 2),
                         column_text(row, 3));
    return database_check(database, error);
}

static const char *at_points(ScoreTable *scores, size_t count)
{
    if (count == scores->point_count)
        return "";
    return arena_printf(&scores->arena, " at %zu of %zu points", count, scores->point_count);
}

void caveats_load(ScoreTable *scores)
{
    size_t steady = 0, excessive = 0, repeated = 0;
    double worst = 0;
    for (size_t point = 0; point < scores->point_count; point++) {
        double unservable = estimate_mean(fact_at(scores, point, "unservable")).mean;
        Estimate range = estimate_paired(fact_at(scores, point, "most_needed_vms"),
                                         fact_at(scores, point, "least_needed_vms"));
        steady += range.mean == 0 && !(unservable > 0);
        excessive += unservable > 0;
        repeated += estimate_mean(fact_at(scores, point, "unservable")).n > 1 &&
                    !(estimate_mean(fact_at(scores, point, "varied_load")).mean > 0);
        worst = fmax(worst, unservable);
    }
    if (repeated)
        score_table_note(scores,
                         "Every replication replays the same load%s, so the intervals leave out "
                         "its variation; load.stretch, noise or bursts add that.",
                         at_points(scores, repeated));
    if (steady)
        score_table_note(scores,
                         "The load never needs scaling%s: one size suits it throughout. To rescale "
                         "it, set load.peak.",
                         at_points(scores, steady));
    if (excessive)
        score_table_note(scores,
                         "For %s%s of the time%s, the load can never be served within the "
                         "objective, even by the largest cluster.",
                         scores->point_count > 1 ? "up to " : "", share_text(worst).text,
                         at_points(scores, excessive));
}

void caveats_joined_stretches(ScoreTable *scores)
{
    score_table_note(scores, "There are more replications than stretches of the load, so n and the "
                             "intervals count stretches, each with the mean of its replications.");
}

const char *caveats_tuning(ScoreTable *scores)
{
    Database *database = store_database(scores->store);
    int64_t revision = scores->revision->id;
    bool has_load = extent_of(scores, "unservable").points > 0; /* a scenario lacks that score */
    if (searches_count(database, revision, true))
        score_table_note(scores, "The settings are scored on load that they were tuned on, which "
                                 "flatters them. With two or more stretches (load.stretch), half "
                                 "of the load is held back.");
    else if (searches_count(database, revision, false) && has_load)
        return extent_of(scores, "stretch").points ? "stretches of the load" : "load";
    return NULL;
}

void caveats_unattended(ScoreTable *scores)
{
    Text *names = text_in_arena(&scores->arena);
    for (size_t policy = 0; policy < scores->policy_count; policy++) {
        double worst = 0;
        for (size_t point = 0; point < scores->point_count; point++) {
            const Runs *runs = &scores->points[point].runs[policy];
            worst = fmax(worst, estimate_mean(score_table_series(scores, runs, "unattended")).mean);
        }
        if (worst > 0.1)
            text_printf(names, "%s%s (%s%s)", names->length ? ", " : "",
                        scores->policies[policy].name, scores->point_count > 1 ? "up to " : "",
                        share_text(worst).text);
    }
    if (names->length)
        score_table_note(scores,
                         "Much of the load came while no worker was serving or ordered under %s. A "
                         "rule on CPU use never leaves zero; one on backlog or concurrency does.",
                         text_string(names));
}

/* By point, then policy: the adjusted p-value of a lead over the clairvoyant, or NAN. Free it. */
static double *test_leads(const ScoreTable *scores)
{
    size_t width = scores->policy_count;
    double *p = NEW_ARRAY(double, scores->point_count *width);
    for (size_t i = 0; i < scores->point_count; i++) {
        const Point *point = &scores->points[i];
        const Runs *ideal = regret_reference(scores, (Group){&point, 1}, "clairvoyant");
        for (size_t policy = 0; policy < width; policy++) {
            const Runs *runs = &point->runs[policy];
            p[i * width + policy] = NAN;
            if (!ideal || same_text(scores->policies[policy].model, "clairvoyant") ||
                budget_is_missed(budget_status(scores, runs)))
                continue;
            Estimate lead =
                estimate_difference(score_table_series(scores, runs, regret_basis(point)),
                                    score_table_series(scores, ideal, regret_basis(point)));
            lead.mean *= regret_sign(point);
            p[i * width + policy] = estimate_p_positive(lead);
        }
    }
    holm_adjust(p, scores->point_count * width);
    return p;
}

void caveats_clairvoyant(ScoreTable *scores)
{
    double *p = test_leads(scores);
    Text leaders = {0};
    for (size_t policy = 0; policy < scores->policy_count; policy++) {
        size_t leads = 0;
        for (size_t point = 0; point < scores->point_count; point++)
            leads += p[point * scores->policy_count + policy] < SIGNIFICANCE;
        if (leads)
            text_printf(&leaders, "%s%s%s", leaders.length ? ", " : "",
                        scores->policies[policy].name, at_points(scores, leads));
    }
    if (leaders.length)
        score_table_note(scores,
                         "The clairvoyant is significantly beaten on %s by %s. It foresees the "
                         "load, but not faults or YARN's grants, and it keeps one flavour, so here "
                         "regret and score do not count from the best that can be done.",
                         isnan(scores->points->budget) ? "reward" : "cost within the budget",
                         text_string(&leaders));
    text_free(&leaders);
    free(p);
}
