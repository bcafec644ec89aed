/* Holds results to a baseline's runs of the same policy and point. */
#include "sim/results/findings.h"
#include "sim/results/metrics.h"

typedef struct {
    Findings *findings;
    Samples ours, baseline;
    bool paired; /* the seeds are the same */
} Sides;

/* A point's name, with the keys in the baseline's order. Other keys give another name. */
static const char *name_point(const Sides *sides, const Samples *samples, const Point *point,
                              Text *name)
{
    text_clear(name);
    text_printf(name, "%zu", samples->key_count);
    for (size_t i = 0; i < sides->baseline.key_count; i++) {
        int key = samples_key(samples, sides->baseline.keys[i].name, NULL);
        text_add(name, "\n");
        if (key >= 0)
            samples_describe(samples, point->values, (KeySet)1 << key, name);
    }
    return text_string(name);
}

static void count_changes(Finding *finding, const Runs *ours, const Runs *theirs)
{
    for (int i = 0; i < ours->count && i < theirs->count; i++) {
        bool both = ours->fingerprints[i] && theirs->fingerprints[i];
        finding->compared += both;
        finding->changed += both && ours->fingerprints[i] != theirs->fingerprints[i];
    }
}

/* The mean of `series` over the replications that `other` has too. */
static double shared_mean(MetricSeries series, MetricSeries other)
{
    double *shared = NEW_ARRAY(double, series.count);
    for (int i = 0; i < series.count; i++)
        shared[i] = i < other.count && !isnan(other.values[i]) ? series.values[i] : NAN;
    double mean = estimate_mean((MetricSeries){shared, series.count}).mean;
    free(shared);
    return mean;
}

/* `finding` comes with the baseline's mean, and `ours` is NULL if the policy or point is gone. */
static void hold(const Sides *sides, Finding *finding, const Runs *ours, const Runs *theirs,
                 size_t metric)
{
    MetricSeries now = ours ? runs_series(ours, metric) : (MetricSeries){0},
                 then = runs_series(theirs, metric);
    finding->source = "the baseline";
    finding->expected = finding->mean;
    finding->mean = estimate_mean(now).mean;
    if (!ours || isnan(finding->mean)) {
        finding->n = 0;
        finding->verdict = VERDICT_MISSING;
        finding->cause = ours ? "the baseline has this result, and no run has it now"
                              : "it is in the baseline, and has gone from the study";
        return;
    }
    Estimate difference = estimate_paired(now, then);
    if (sides->paired && difference.n) {
        finding->mean = shared_mean(now, then);
        finding->expected = shared_mean(then, now);
        count_changes(finding, ours, theirs);
    } else {
        difference = estimate_unpaired(now, then);
    }
    finding_test(finding, difference, finding->expected, sides->findings->strictness);
}

/* Returns how many of our policies the baseline has runs of. */
static size_t hold_point(const Sides *sides, const Point *ours, const Point *theirs)
{
    const Samples *baseline = &sides->baseline;
    size_t held = 0;
    for (size_t policy = 0; policy < baseline->policy_count; policy++) {
        int own = ours ? samples_policy(&sides->ours, baseline->policies[policy].name, NULL) : -1;
        held += own >= 0 && theirs->runs[policy].count;
        for (size_t metric = 0; metric < baseline->metric_count; metric++)
            if (estimate_mean(runs_series(&theirs->runs[policy], metric)).n)
                hold(sides, findings_add(sides->findings, baseline, theirs, policy, metric),
                     own >= 0 ? &ours->runs[own] : NULL, &theirs->runs[policy], metric);
    }
    return held;
}

static void hold_points(const Sides *sides)
{
    const Samples *ours = &sides->ours;
    const Point **named = NEW_ARRAY(const Point *, ours->point_count);
    Names names = {0};
    Text name = {0};
    for (size_t i = 0; i < ours->point_count; i++)
        named[names_add(&names, name_point(sides, ours, &ours->points[i], &name))] =
            &ours->points[i];
    size_t held = 0, all = ours->point_count * ours->policy_count;
    for (size_t i = 0; i < sides->baseline.point_count; i++) {
        const Point *theirs = &sides->baseline.points[i];
        int found = names_find(&names, name_point(sides, &sides->baseline, theirs, &name));
        held += hold_point(sides, found >= 0 ? named[found] : NULL, theirs);
    }
    if (held < all)
        findings_note(sides->findings, ours->revision->study,
                      arena_printf(&sides->findings->arena,
                                   "the baseline lacks %zu of the %zu policies and points, which "
                                   "go unchecked.",
                                   all - held, all));
    names_free(&names);
    text_free(&name);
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

bool findings_against(Findings *findings, Shown ours, Shown baseline, const Words *metrics,
                      Error *error)
{
    size_t count = metrics->count ? metrics->count : 1, before = findings->list.count;
    const Column **columns = ARENA_ARRAY(&findings->arena, const Column *, count);
    columns[0] = metric_usual(baseline.store);
    for (size_t i = 0; i < metrics->count; i++)
        if (!(columns[i] = metric_find(metrics->items[i], error)))
            return false;
    Sides sides = {findings, .paired = ours.revision->seed == baseline.revision->seed};
    bool ok =
        samples_load(ours.store, ours.revision, columns, count, &sides.ours, error) &&
        samples_load(baseline.store, baseline.revision, columns, count, &sides.baseline, error);
    if (ok) {
        hold_points(&sides);
        note_differences(findings, ours.revision, baseline.revision);
    }
    samples_free(&sides.ours);
    samples_free(&sides.baseline);
    for (size_t metric = 0; ok && metric < count; metric++) {
        size_t i = before;
        while (i < findings->list.count && findings->list.items[i].metric != columns[metric])
            i++;
        ok = i < findings->list.count || fail(error, "the baseline's runs of '%s' have no %s",
                                              ours.revision->study, columns[metric]->name);
    }
    return ok;
}
