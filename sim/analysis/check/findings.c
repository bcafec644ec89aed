#include "sim/analysis/check/findings.h"

#include "sim/analysis/caveats.h"
#include "sim/analysis/reshape.h"
#include "sim/analysis/run_count.h"
#include "sim/study/result_columns.h"

const CheckOptions default_check_options = {.allowance = {NAN, NAN}, .alpha = 0.005};

static const Finding blank = {
    .mean = NAN, .margin = NAN, .expected = NAN, .at_least = NAN, .at_most = NAN, .p = NAN};

bool findings_load(Findings *findings, OpenRevision results, const Column *const *metrics,
                   size_t count, ScoreTable *scores, Error *error)
{
    const Column **columns = ARENA_ARRAY(&findings->arena, const Column *, count + 1);
    for (size_t i = 0; i < count; i++)
        columns[i] = metrics[i];
    columns[count] = metric_find("stretch", error);
    if (!score_table_load(results, columns, count + 1, scores, error))
        return false;
    if (reshape_join_stretches(scores))
        caveats_joined_stretches(scores);
    scores->metric_count = count; /* the runs keep their stretches, after the metrics */
    for (size_t i = 0; i < scores->notes.list.count; i++)
        findings_note(findings, results.revision->study, scores->notes.list.items[i]);
    return true;
}

Finding *findings_add(Findings *findings, ScoreTable *scores, const Point *point, size_t policy,
                      size_t metric)
{
    Arena *arena = &findings->arena;
    Finding finding = blank;
    finding.study = arena_text(arena, scores->revision->study);
    finding.policy = arena_text(arena, scores->policies[policy].name);
    finding.metric = scores->metrics[metric];
    if (point) {
        if (scores->varying)
            finding.point =
                arena_text(arena, score_table_describe(scores, point->values, scores->varying));
        Estimate estimate = runs_estimate(&point->runs[policy], metric);
        finding.n = estimate.n;
        finding.mean = estimate.mean;
        finding.margin = estimate_margin(estimate);
        finding.counts_stretches = runs_estimate(&point->runs[policy], scores->metric_count).n > 0;
    }
    array_push(&findings->list, finding);
    return &findings->list.items[findings->list.count - 1];
}

/* The mean of `series` over the replications that `other` has too. */
static double shared_mean(MetricSeries series, MetricSeries other)
{
    double *shared = NEW_ARRAY(double, series.count);
    for (int i = 0; i < series.count; i++)
        shared[i] = isnan(series_at(other, i)) ? NAN : series.values[i];
    double mean = estimate_mean((MetricSeries){shared, series.count}).mean;
    free(shared);
    return mean;
}

/* The fingerprint of every replication, if they all have the same; otherwise 0. */
static uint64_t sole_fingerprint(const Runs *runs)
{
    uint64_t sole = 0;
    for (int i = 0; i < runs->fingerprint_count; i++) {
        uint64_t own = runs->fingerprints[i];
        if (own && sole && own != sole)
            return 0;
        sole = own ? own : sole;
    }
    return sole;
}

static void compare_fingerprints(Finding *finding, const Runs *ours, const Runs *theirs)
{
    for (int i = 0; i < ours->fingerprint_count && i < theirs->fingerprint_count; i++) {
        bool both = ours->fingerprints[i] && theirs->fingerprints[i];
        finding->compared += both;
        finding->changed += both && ours->fingerprints[i] != theirs->fingerprints[i];
    }
    uint64_t own = sole_fingerprint(ours), other = sole_fingerprint(theirs);
    finding->same_runs = finding->compared ? !finding->changed : own && own == other;
    finding->loss.exact = own && other;
}

void finding_test(Finding *finding, const Runs *ours, const Runs *theirs, size_t metric,
                  bool same_seed, Allowance allowance)
{
    MetricSeries now = runs_series(ours, metric), then = runs_series(theirs, metric);
    Estimate difference = estimate_paired(now, then);
    bool paired = same_seed && difference.n;
    difference = paired ? difference : estimate_unpaired_cautiously(now, then);
    finding->held_to = HELD_TO_RUNS;
    finding->n = difference.n;
    finding->mean = paired ? shared_mean(now, then) : estimate_mean(now).mean;
    finding->expected = paired ? shared_mean(then, now) : estimate_mean(then).mean;

    Better better = finding->metric->better;
    double allowed = allowance_at(allowance, finding->metric, finding->expected);
    finding->at_least = better == BETTER_LOWER ? NAN : finding->expected - allowed;
    finding->at_most = better == BETTER_HIGHER ? NAN : finding->expected + allowed;
    finding->loss = loss_of(difference, better, allowed);
    compare_fingerprints(finding, ours, theirs);
    if (!same_seed)
        finding->compared = finding->changed = 0;
}

void findings_note(Findings *findings, const char *study, const char *note)
{
    names_add(&findings->notes, arena_printf(&findings->arena, "%s: %s", study, note));
}

static void add_cause(Findings *findings, Verdict verdict, const char *study, const char *policy,
                      const char *cause)
{
    Finding finding = blank;
    finding.study = study;
    finding.policy = policy;
    finding.verdict = verdict;
    finding.cause = cause;
    array_push(&findings->list, finding);
}

void findings_miss(Findings *findings, const char *study, const char *cause)
{
    add_cause(findings, VERDICT_MISSING, study, NULL, cause);
}

void findings_lack(Findings *findings, const char *study, const char *cause)
{
    Arena *arena = &findings->arena;
    if (findings->options.partial)
        findings_note(findings, study, arena_printf(arena, "%s.", cause));
    else
        findings_miss(findings, study, arena_printf(arena, "%s; --partial accepts that", cause));
}

bool findings_absent_runs(Findings *findings, OpenRevision ours, Error *error)
{
    Arena *arena = &findings->arena;
    Database *database = store_database(ours.store);
    const char *study = ours.revision->study;
    RunCount count = run_count(ours);
    sqlite3_stmt *row = count.finished < count.planned ? run_count_failures(ours.store) : NULL;
    while (row && database_next(database, row))
        add_cause(findings, VERDICT_FAILED, study, column_copy(row, 0, arena),
                  arena_printf(arena, "%s of its runs failed, one with: %s", column_text(row, 1),
                               column_text(row, 2)));
    if (count.missing > 0)
        findings_lack(findings, study,
                      arena_printf(arena, "%lld of %lld runs are missing, which 'tirasim run' adds",
                                   count.missing, count.planned));
    return database_check(database, error);
}

bool finding_is_out_of_bounds(const Finding *finding)
{
    double rounding = ROUNDING_NOISE * fmax(fabs(finding->mean), 1);
    return finding->mean + rounding < finding->at_least ||
           finding->mean - rounding > finding->at_most;
}

static Verdict verdict_of(const Finding *finding, double alpha)
{
    bool outside = finding_is_out_of_bounds(finding);
    if (outside && (finding->held_to == HELD_TO_BOUNDS || finding->p <= alpha))
        return VERDICT_FAILED;
    if (finding->held_to != HELD_TO_RUNS)
        return outside ? VERDICT_UNDECIDED : VERDICT_OK;
    return finding->same_runs || loss_is_allowed(&finding->loss) ? VERDICT_OK : VERDICT_UNDECIDED;
}

void findings_settle(Findings *findings)
{
    size_t count = findings->list.count, tests = 0;
    double *p = NEW_ARRAY(double, count), alpha = findings->options.alpha;
    for (size_t i = 0; i < count; i++) {
        const Finding *finding = &findings->list.items[i];
        p[i] = finding->held_to == HELD_TO_BOUNDS ? NAN : loss_p(&finding->loss);
        tests += finding->held_to != HELD_TO_BOUNDS;
    }
    holm_adjust(p, count);
    for (size_t i = 0; i < count; i++) {
        Finding *finding = &findings->list.items[i];
        finding->p = p[i];
        if (finding->verdict == VERDICT_OK)
            finding->verdict = verdict_of(finding, alpha);
        if (finding->verdict == VERDICT_UNDECIDED)
            finding->replications = loss_replications(&finding->loss, alpha / (double)tests);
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
