/* Holds results to a baseline's runs of the same policy and point. */
#include "sim/analysis/caveats.h"
#include "sim/analysis/check/findings.h"
#include "sim/analysis/run_count.h"
#include "sim/study/result_columns.h"

/* Held beside the usual metric, since a gain in that excuses no loss in these. */
static const char *const guarded[] = {"slo_violation", "unserved", "cost"};

typedef struct {
    Findings *findings;
    ScoreTable ours, baseline;
    bool same_seed;
    bool named; /* the metrics were asked for by name */
    Text name;
} Sides;

/* A point's name, with the keys in the baseline's order. Other keys give another name. It
 * lasts until the next call. */
static const char *name_point(Sides *sides, const ScoreTable *scores, const Point *point)
{
    text_clear(&sides->name);
    text_printf(&sides->name, "%zu", scores->key_count);
    for (size_t i = 0; i < sides->baseline.key_count; i++) {
        int key = score_table_key(scores, sides->baseline.keys[i].name, NULL);
        text_add(&sides->name, key < 0 ? "\n" : "\n=");
        text_add(&sides->name,
                 key < 0 ? "" : scores->keys[key].values.list.items[point->values[key]]);
    }
    return text_string(&sides->name);
}

/* `ours` is NULL if the policy or the point is gone. */
static void hold(Sides *sides, const Runs *ours, const Point *theirs, size_t policy, size_t metric)
{
    bool present = ours && runs_estimate(ours, metric).n;
    if (ours && !present && findings_allow_absence(sides->findings, &sides->ours))
        return;
    Finding *finding = findings_add(sides->findings, &sides->baseline, theirs, policy, metric);
    finding->source = "the baseline";
    if (present) {
        Allowance allowance = sides->findings->options.allowance;
        if (metric && !sides->named) /* a margin is in the unit of one metric */
            allowance.margin = NAN;
        finding_test(finding, ours, &theirs->runs[policy], metric, sides->same_seed, allowance);
        return;
    }
    finding->expected = finding->mean;
    finding->mean = NAN;
    finding->n = 0;
    finding->verdict = VERDICT_MISSING;
    finding->cause = ours ? "the baseline has this result, and no run has it now"
                          : "it is in the baseline, and has gone from the study";
}

/* Returns how many of our policies the baseline has runs of. */
static size_t hold_point(Sides *sides, const Point *ours, const Point *theirs)
{
    const ScoreTable *baseline = &sides->baseline;
    size_t held = 0;
    for (size_t policy = 0; policy < baseline->policy_count; policy++) {
        int own =
            ours ? score_table_policy(&sides->ours, baseline->policies[policy].name, NULL) : -1;
        held += own >= 0 && theirs->runs[policy].count;
        for (size_t metric = 0; metric < baseline->metric_count; metric++)
            if (runs_estimate(&theirs->runs[policy], metric).n)
                hold(sides, own >= 0 ? &ours->runs[own] : NULL, theirs, policy, metric);
    }
    return held;
}

static void hold_points(Sides *sides)
{
    ScoreTable *ours = &sides->ours;
    const Point **named = NEW_ARRAY(const Point *, ours->point_count);
    Names names = {0};
    for (size_t i = 0; i < ours->point_count; i++)
        named[names_add(&names, name_point(sides, ours, &ours->points[i]))] = &ours->points[i];
    size_t held = 0, all = ours->point_count * ours->policy_count;
    for (size_t i = 0; i < sides->baseline.point_count; i++) {
        const Point *theirs = &sides->baseline.points[i];
        int found = names_find(&names, name_point(sides, &sides->baseline, theirs));
        held += hold_point(sides, found >= 0 ? named[found] : NULL, theirs);
    }
    if (held < all)
        findings_lack(sides->findings, ours->revision->study,
                      arena_printf(&sides->findings->arena,
                                   "the baseline lacks %zu of the %zu policies and points, which "
                                   "go unchecked",
                                   all - held, all));
    names_free(&names);
    free(named);
}

static void note_differences(Findings *findings, const Revision *ours, const Revision *theirs)
{
    if (ours->seed != theirs->seed)
        findings_note(
            findings, ours->study,
            "the baseline has another seed, so runs are compared as independent samples.");
    else if (!same_text(ours->build.libm, theirs->build.libm) ||
             !same_text(ours->build.cpu, theirs->build.cpu))
        findings_note(findings, ours->study,
                      "the baseline is from another C library or kind of CPU, which alone can "
                      "change a fingerprint.");
}

/* The default objective follows the cluster, so it can move although no one has edited it. */
static bool note_objectives(Findings *findings, OpenRevision ours, OpenRevision baseline,
                            Error *error)
{
    const Column *columns[] = {metric_find("slo_violation", error),
                               metric_find("slo_latency_ms", error),
                               metric_find("slo_served", error)};
    ScoreTable new = {0}, old = {0};
    bool ok = score_table_load(ours, columns, COUNT_OF(columns), &new, error) &&
              score_table_load(baseline, columns, COUNT_OF(columns), &old, error);
    const char *now = caveats_objective(&new), *then = caveats_objective(&old);
    if (*now && *then && !same_text(now, then))
        findings_note(findings, ours.revision->study,
                      arena_printf(&findings->arena,
                                   "slo_violation may count from another objective than in the "
                                   "baseline. Now: \"%s\" Then: \"%s\"",
                                   now, then));
    score_table_free(&new);
    score_table_free(&old);
    return ok;
}

static bool find_gaps(Findings *findings, OpenRevision baseline, Error *error)
{
    RunCount count = run_count(baseline);
    if (count.finished < count.planned)
        findings_lack(findings, baseline.revision->study,
                      arena_printf(&findings->arena,
                                   "%lld of the baseline's %lld runs are missing or have failed",
                                   count.planned - count.finished, count.planned));
    return database_check(store_database(baseline.store), error);
}

bool findings_against(Findings *findings, OpenRevision ours, OpenRevision baseline,
                      const Words *metrics, Error *error)
{
    Sides sides = {findings, .same_seed = ours.revision->seed == baseline.revision->seed,
                   .named = metrics->count > 0};
    size_t count = sides.named ? metrics->count : 1 + COUNT_OF(guarded);
    const Column **columns = ARENA_ARRAY(&findings->arena, const Column *, count);
    columns[0] = metric_usual(baseline.store);
    for (size_t i = !sides.named; i < count; i++)
        if (!(columns[i] = metric_find(sides.named ? metrics->items[i] : guarded[i - 1], error)))
            return false;
    bool ok = findings_load(findings, ours, columns, count, &sides.ours, error) &&
              findings_load(findings, baseline, columns, count, &sides.baseline, error);
    for (size_t metric = 0; ok && metric < (sides.named ? count : 1); metric++)
        ok = score_table_has(&sides.baseline, -1, metric) ||
             fail(error, "the baseline's runs of '%s' have no %s", baseline.revision->study,
                  columns[metric]->name);
    if (ok) {
        hold_points(&sides);
        note_differences(findings, ours.revision, baseline.revision);
        ok = (score_table_metric(&sides.ours, "slo_violation") < 0 ||
              note_objectives(findings, ours, baseline, error)) &&
             (score_table_is_complete(&sides.baseline) || find_gaps(findings, baseline, error));
    }
    text_free(&sides.name);
    score_table_free(&sides.ours);
    score_table_free(&sides.baseline);
    return ok;
}
