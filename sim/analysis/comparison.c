/* Loads and reshapes the scores that a comparison asks for. ranking.c does the statistics. */
#include "sim/analysis/comparison.h"

#include "sim/analysis/caveats.h"
#include "sim/analysis/policy_keys.h"
#include "sim/analysis/reshape.h"
#include "sim/study/result_columns.h"

/* A high reward can hide a bad service, so these stand beside any metric, where they apply. */
static const char *const companions[] = {
    "reward",     "score",       "unserved",        "slo_violation", "cost",
    "job_wait_s", "jobs_failed", "jobs_unfinished", "preemptions"};

enum { MOST_METRICS = 2 + COUNT_OF(companions) + CAVEAT_COLUMN_COUNT };

/* Judges by the first runs, since to learn that a column is empty throughout means reading it. */
static bool applies(Store *store, const char *column)
{
    return database_integer(store_database(store),
                            "SELECT 1 FROM (SELECT \"%w\" AS value FROM results LIMIT 2000) "
                            "WHERE value IS NOT NULL",
                            column);
}

static bool of_jobs_alone(Store *store)
{
    return !applies(store, "reward") && applies(store, "jobs_submitted");
}

const Column *metric_usual(Store *store)
{
    return metric_find(of_jobs_alone(store) ? "job_wait_s" : "reward", &(Error){0});
}

/* The share of the points to be compared that have an error budget. */
static double share_with_budget(OpenRevision results, const Words *where)
{
    ScoreTable points = {0};
    double count = 0;
    if (budget_may_exist(results.revision) && applies(results.store, "cost") &&
        score_table_load(results, NULL, 0, &points, &(Error){0}) &&
        reshape_keep_points(&points, where, &(Error){0}))
        for (size_t i = 0; i < points.point_count; i++)
            count += !isnan(points.points[i].budget);
    double share = count / fmax((double)points.point_count, 1);
    score_table_free(&points);
    return share;
}

static bool load(OpenRevision results, const CompareOptions *options, Comparison *comparison,
                 Error *error)
{
    Store *store = results.store;
    const Revision *revision = results.revision;
    double budgeted = share_with_budget(results, &options->where);
    comparison->by_budget = !options->metric && budgeted == 1;
    const char *name = comparison->by_budget ? "cost" : options->metric;
    const Column *metrics[MOST_METRICS] = {name ? metric_find(name, error) : metric_usual(store)};
    if (!metrics[0])
        return false;
    size_t count = 1;
    for (size_t i = 0; i < COUNT_OF(companions); i++) {
        const Column *metric = metric_find(companions[i], error);
        bool present = follows_reward(metric) ? metric_offered(metric, revision->policies,
                                                               revision->policy_count, &(Error){0})
                                              : applies(store, metric->name);
        if (present && metric != metrics[0])
            metrics[count++] = metric;
    }
    if (budgeted > 0)
        metrics[count++] = metric_find("slo_budget", error);
    comparison->shown = count;
    for (size_t i = 0; i < CAVEAT_COLUMN_COUNT; i++)
        metrics[count++] = metric_find(caveat_columns[i], error);
    bool ok = score_table_load(results, metrics, count, &comparison->scores, error);
    if (!name && budgeted > 0)
        score_table_note(&comparison->scores, "Only some points have an error budget, so the order "
                                              "is not by it; --where picks those.");
    return ok;
}

static bool read_keys(const ScoreTable *scores, const Words *names, KeySet *keys, Error *error)
{
    for (size_t i = 0; i < names->count; i++) {
        int key = score_table_key(scores, names->items[i], error);
        if (key < 0)
            return false;
        *keys |= (KeySet)1 << key;
    }
    return true;
}

static const char *why_no_fair_pick(const ScoreTable *scores, KeySet own)
{
    if (scores->replications < 2)
        return "that needs two replications, one to pick on and one to report on";
    if (!score_table_is_crossed(scores, own))
        return "they did not all meet the same values of the other swept keys";
    return NULL;
}

const char *compare_options_widen(CompareOptions *options, const ScoreTable *scores)
{
    KeySet changing = score_table_changing_keys(scores);
    bool ranks = !scores->metric_count || scores->metrics[0]->better != BETTER_NEITHER;
    KeySet own = ranks && !options->best ? changing & policy_keys_all(scores) : 0;
    const char *unfair = own ? why_no_fair_pick(scores, own) : NULL;
    own = unfair ? 0 : own;
    options->also_over = changing & ~own;
    options->also_tuned = own;
    options->best |= own != 0;
    return unfair;
}

static void add_keys(const ScoreTable *scores, KeySet keys, Text *text)
{
    for (size_t key = 0; key < scores->key_count; key++)
        if (key_in(keys, key))
            text_printf(text, "%s%s", scores->keys[key].name, keys >> key > 1 ? ", " : "");
}

static KeySet usually_tuned(const ScoreTable *scores, KeySet candidates)
{
    KeySet own = policy_keys_all(scores);
    return own & candidates ? own & candidates : candidates;
}

static void explain_pick(const CompareOptions *options, KeySet keys, Comparison *comparison)
{
    Text *method = comparison->method;
    text_add(method, " The best ");
    add_keys(&comparison->scores, keys, method);
    text_printf(method, " for %s%s is picked on ", comparison->scores.metrics[0]->name,
                comparison->by_budget ? " within the budget" : "");
    int half = comparison->scores.replications / 2;
    if (!options->pick_on.count)
        text_printf(method, half > 1 ? "the first %d replications" : "%d replication", half);
    for (size_t i = 0; i < options->pick_on.count; i++)
        text_printf(method, "%s%s", i ? ", " : "", options->pick_on.items[i]);
    text_add(method, " and reported on the rest.");
}

/* Pools `over` first, so that one pick serves all of it, but for the keys that are picked on. */
static bool pick_best(const CompareOptions *options, KeySet over, Comparison *comparison,
                      Error *error)
{
    ScoreTable *scores = &comparison->scores;
    Filter picking = {0};
    KeySet tuned = options->also_tuned, split = 0;
    if (!read_keys(scores, &options->tuned, &tuned, error))
        return false;
    for (size_t i = 0; i < options->pick_on.count; i++) {
        if (!filter_add_word(&picking, scores, options->pick_on.items[i], error))
            return false;
        split |= (KeySet)1 << picking.items[i].key;
    }
    tuned = tuned ? tuned : usually_tuned(scores, scores->varying & ~over & ~split);
    if (!tuned || tuned & (over | split))
        return fail(error, "--best needs a swept key that neither --over nor --pick-on names");
    explain_pick(options, tuned, comparison);
    reshape_pool(scores, over & ~split);
    return reshape_pick_best(scores, tuned, comparison->by_budget, &picking, error);
}

static bool choose_contenders(const CompareOptions *options, Comparison *comparison, Error *error)
{
    ScoreTable *scores = &comparison->scores;
    const char *between = options->between;
    KeySet changing = comparison->jobs_alone ? score_table_changing_keys(scores) : 0;
    if (!between && changing && !options->keep_keys)
        between = scores->keys[__builtin_ctzll(changing)].name;
    if (!between)
        return true;
    int key = score_table_key(scores, between, error);
    if (key < 0)
        return false;
    if (!key_in(scores->varying, key))
        return fail(error, "%s is pooled or picked, so its values cannot contend", between);
    const char *contender = scores->policy_count == 1 ? scores->keys[key].name : "policy";
    if (reshape_pivot(scores, key))
        comparison->contender = contender;
    else if (options->between)
        return fail(error, "the values of %s were not run at the same values of the other keys",
                    between);
    return true;
}

static bool reshape(const CompareOptions *options, Comparison *comparison, Error *error)
{
    ScoreTable *scores = &comparison->scores;
    KeySet over = options->also_over;
    if (!read_keys(scores, &options->over, &over, error) ||
        (options->best && !pick_best(options, over, comparison, error)))
        return false;
    reshape_pool(scores, over & scores->varying);
    if (over) {
        text_add(comparison->method, " Pooled over ");
        add_keys(scores, over, comparison->method);
        text_add(comparison->method, ", each value weighing the same.");
    }
    return choose_contenders(options, comparison, error);
}

static bool check_values(Comparison *comparison, const CompareOptions *options, Error *error)
{
    ScoreTable *scores = &comparison->scores;
    int most = 0;
    for (size_t i = 0; i < comparison_rows(comparison); i++)
        most = comparison->standings[i].n > most ? comparison->standings[i].n : most;
    if (most == 1)
        score_table_note(scores, "One replication is too few for intervals or tests.");
    bool explained = !options->metric || !scores->finished || follows_reward(scores->metrics[0]);
    return most || explained ||
           fail(error, "%s does not apply to these runs: none has a value",
                scores->metrics[0]->name);
}

/* Nothing could be compared with a policy whose runs have all failed. */
static int first_with_values(const ScoreTable *scores)
{
    for (int policy = 0; policy < (int)scores->policy_count; policy++)
        if (score_table_has(scores, policy, 0))
            return policy;
    return 0;
}

/* Says what the means are taken over. Holding half of the stretches back for tuning is bound to
 * leave more replications than stretches, so that calls for no caveat. */
static void settle_samples(Comparison *comparison)
{
    ScoreTable *scores = &comparison->scores;
    const char *unseen = caveats_tuning(scores);
    bool joined = reshape_join_stretches(scores);
    if (unseen)
        text_printf(comparison->method, " Scored on %s that tuning never saw%s.", unseen,
                    joined ? ", each counting once" : "");
    else if (joined)
        caveats_joined_stretches(scores);
}

static bool has_one_budget(const ScoreTable *scores)
{
    for (size_t i = 0; i < scores->point_count; i++)
        if (scores->points[i].budget != scores->points[0].budget)
            return false;
    return true;
}

bool comparison_make(OpenRevision results, const CompareOptions *options, Comparison *comparison,
                     Error *error)
{
    *comparison = (Comparison){.contender = "policy", .jobs_alone = of_jobs_alone(results.store)};
    ScoreTable *scores = &comparison->scores;
    if (!load(results, options, comparison, error) || !caveats_absences(scores, error) ||
        !reshape_keep_points(scores, &options->where, error))
        return false;
    comparison->method = text_in_arena(&scores->arena);
    comparison->objective = caveats_objective(scores);
    comparison->one_budget = has_one_budget(scores);
    caveats_load(scores);
    caveats_unattended(scores);
    caveats_clairvoyant(scores);
    settle_samples(comparison);
    scores->metric_count = comparison->shown;
    if (!reshape_keep_policies(scores, &options->where, options->baseline, error) ||
        !reshape(options, comparison, error))
        return false;
    int baseline = options->baseline ? score_table_policy(scores, options->baseline, error)
                                     : first_with_values(scores);
    if (baseline < 0)
        return false;
    comparison->baseline = baseline;
    comparison_rank(comparison);
    return check_values(comparison, options, error);
}
