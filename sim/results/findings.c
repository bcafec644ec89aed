#include "sim/results/findings.h"

#include "sim/results/metrics.h"

/* Half of the 1% of false alarms that is promised, since rewards are not exactly normal. */
const Strictness usual_strictness = {.tolerance = 0.01, .alpha = 0.005};

static const Finding blank = {
    .mean = NAN, .expected = NAN, .at_least = NAN, .at_most = NAN, .p = NAN, .margin = NAN};

Finding *findings_add(Findings *findings, const Samples *samples, const Point *point, size_t policy,
                      size_t metric)
{
    Arena *arena = &findings->arena;
    Finding finding = blank;
    finding.study = arena_text(arena, samples->revision->study);
    finding.policy = arena_text(arena, samples->policies[policy].name);
    finding.metric = samples->metrics[metric];
    if (point) {
        Text place = {0};
        samples_describe(samples, point->values, samples->varying, &place);
        finding.point = place.length ? arena_string(arena, place.bytes, place.length) : NULL;
        text_free(&place);
        Estimate estimate = estimate_mean(runs_series(&point->runs[policy], metric));
        finding.n = estimate.n;
        finding.mean = estimate.mean;
    }
    array_push(&findings->list, finding);
    return &findings->list.items[findings->list.count - 1];
}

void finding_test(Finding *finding, Estimate difference, double reference, Strictness strictness)
{
    Better better = finding->metric->better;
    double scale = finding->metric == &score_metric ? 1 : fabs(reference);
    double allowed = fmax(strictness.tolerance * scale, strictness.margin);
    finding->tested = true;
    finding->n = difference.n;
    finding->expected = reference;
    finding->at_least = better == BETTER_LOWER ? NAN : reference - allowed;
    finding->at_most = better == BETTER_HIGHER ? NAN : reference + allowed;
    finding->margin = estimate_margin(difference);
    finding->p = estimate_p(difference);
    if (better != BETTER_NEITHER) {
        bool worse = better == BETTER_HIGHER ? difference.mean < 0 : difference.mean > 0;
        finding->p = worse ? finding->p / 2 : 1 - finding->p / 2;
    }
}

void findings_note(Findings *findings, const char *study, const char *note)
{
    names_add(&findings->notes, arena_printf(&findings->arena, "%s: %s", study, note));
}

void findings_lose_study(Findings *findings, const char *study)
{
    Finding finding = blank;
    finding.study = study;
    finding.policy = "every policy";
    finding.verdict = VERDICT_MISSING;
    finding.cause = "the study is only in the baseline; --study checks one study alone";
    array_push(&findings->list, finding);
}

bool findings_failures(Findings *findings, Shown ours, Error *error)
{
    RunTally tally;
    if (!store_tally(ours.store, &tally, error))
        return false;
    Arena *arena = &findings->arena;
    Database *database = store_database(ours.store);
    sqlite3_stmt *row = database_prepare(
        database, "SELECT policy, count(*), message FROM failures WHERE %d GROUP BY policy",
        tally.failed > 0);
    while (database_next(database, row)) {
        Finding finding = blank;
        finding.study = arena_text(arena, ours.revision->study);
        finding.policy = column_copy(row, 0, arena);
        finding.verdict = VERDICT_FAILED;
        finding.cause = arena_printf(arena, "%s of its runs failed, one with: %s",
                                     column_text(row, 1), column_text(row, 2));
        array_push(&findings->list, finding);
    }
    long long absent = tally.expected - tally.finished - tally.failed;
    if (absent > 0)
        findings_note(findings, ours.revision->study,
                      arena_printf(arena, "%lld of %lld runs are missing; 'tirasim run' adds them.",
                                   absent, (long long)tally.expected));
    return database_check(database, error);
}

bool finding_is_beyond(const Finding *finding, double margin)
{
    margin -= 1e-12 * fmax(fabs(finding->mean), 1);
    return finding->mean - margin < finding->at_least || finding->mean + margin > finding->at_most;
}

/* A loss that is not significant is undecided if it is beyond the tolerance all the same, or if its
 * interval is wider than the tolerance and reaches beyond it. */
static Verdict verdict_of_test(const Finding *finding, double alpha)
{
    if (finding->compared && finding->compared == finding->n && !finding->changed &&
        !finding_is_beyond(finding, 0))
        return VERDICT_OK;
    if (isnan(finding->p))
        return VERDICT_UNDECIDED;
    if (finding_is_beyond(finding, 0))
        return finding->p <= alpha ? VERDICT_FAILED : VERDICT_UNDECIDED;
    double allowed =
        fmin(finding->expected - finding->at_least, finding->at_most - finding->expected);
    return finding->margin > allowed && finding_is_beyond(finding, finding->margin)
               ? VERDICT_UNDECIDED
               : VERDICT_OK;
}

void findings_settle(Findings *findings)
{
    size_t count = findings->list.count;
    double *p = NEW_ARRAY(double, count);
    for (size_t i = 0; i < count; i++)
        p[i] = findings->list.items[i].p;
    holm_adjust(p, count);
    for (size_t i = 0; i < count; i++) {
        Finding *finding = &findings->list.items[i];
        finding->p = p[i];
        if (finding->verdict == VERDICT_OK && finding->tested)
            finding->verdict = verdict_of_test(finding, findings->strictness.alpha);
        else if (finding->verdict == VERDICT_OK && finding_is_beyond(finding, 0))
            finding->verdict = VERDICT_FAILED;
        findings->counts[finding->verdict]++;
    }
    free(p);
}

void findings_free(Findings *findings)
{
    array_free(&findings->list);
    names_free(&findings->notes);
    arena_free(&findings->arena);
}
