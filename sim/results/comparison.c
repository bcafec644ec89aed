/* Turns a Question into the Samples that answer it. ranking.c does the statistics. */
#include "sim/results/comparison.h"

#include "base/yaml.h"
#include "sim/results/metrics.h"
#include "sim/results/reshape.h"

/* A high reward can hide a bad service, so these stand beside any metric, where they apply. */
static const char *const companions[] = {
    "reward",     "score",       "unserved",        "slo_violation", "cost",
    "job_wait_s", "jobs_failed", "jobs_unfinished", "preemptions"};

/* Read after those, to tell whether the load puts policies to any test. */
static const char *const load_facts[] = {"least_needed_vms", "most_needed_vms", "unservable"};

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

static bool load(Store *store, const Revision *revision, const char *name, Comparison *comparison,
                 Error *error)
{
    const Column *metrics[1 + COUNT_OF(companions) + COUNT_OF(load_facts)] = {
        name ? metric_find(name, error) : metric_usual(store)};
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
    comparison->shown = count;
    for (size_t i = 0; i < COUNT_OF(load_facts); i++)
        metrics[count++] = metric_find(load_facts[i], error);
    return samples_load(store, revision, metrics, count, &comparison->samples, error);
}

static bool refuse_value(const SweptKey *key, const char *value, Error *error)
{
    enum { LISTED = 8 };
    Text known = {0};
    for (size_t i = 0; i < key->values.list.count && i <= LISTED; i++)
        text_printf(&known, "%s%s", i ? ", " : "", i < LISTED ? key->values.list.items[i] : "...");
    error_set(error, (Origin){0}, "%s is never %s; it is %s", key->name, value,
              text_string(&known));
    text_free(&known);
    return false;
}

static bool add_condition(Samples *samples, const char *word, Filter *filter, Error *error)
{
    const char *equals = strchr(word, '=');
    if (!equals)
        return fail(error, "expected KEY=VALUE, not '%s'", word);
    int key = samples_key(samples, arena_string(&samples->arena, word, equals - word), error);
    if (key < 0)
        return false;
    int value = names_find(&samples->keys[key].values, equals + 1);
    const Node *node =
        value < 0 ? yaml_parse_value(&samples->arena, equals + 1, word, error) : NULL;
    if (node)
        value = key_value(&samples->keys[key], node);
    array_push(filter, (Condition){key, value});
    return value >= 0 || refuse_value(&samples->keys[key], equals + 1, error);
}

/* Where policies are named, `also` is kept too. It may be NULL. */
static bool narrow(Samples *samples, const Words *where, const char *also, Error *error)
{
    static const char prefix[] = "policy=";
    bool *named = ARENA_ARRAY(&samples->arena, bool, samples->policy_count);
    bool ok = true, by_policy = false;
    Filter filter = {0};
    for (size_t i = 0; ok && i < where->count; i++) {
        if (!starts_with(where->items[i], prefix)) {
            ok = add_condition(samples, where->items[i], &filter, error);
            continue;
        }
        int policy = samples_policy(samples, where->items[i] + strlen(prefix), error);
        if ((ok = policy >= 0))
            by_policy = named[policy] = true;
    }
    int extra = also ? samples_policy(samples, also, NULL) : -1;
    if (extra >= 0)
        named[extra] = true;
    samples_keep_points(samples, &filter, true);
    array_free(&filter);
    if (by_policy)
        samples_keep_policies(samples, named);
    return ok && (samples->point_count || fail(error, "no point meets every --where"));
}

bool samples_narrow(Samples *samples, const Words *where, Error *error)
{
    return narrow(samples, where, NULL, error);
}

static bool note_absent_runs(Store *store, Samples *samples, Error *error)
{
    const Revision *revision = samples->revision;
    RunTally tally = {0};
    if (samples->finished <
            (int64_t)(revision->point_count * revision->policy_count) * revision->replications &&
        !store_tally(store, &tally, error))
        return false;
    sqlite3_stmt *row = !tally.failed ? NULL
                                      : database_prepare(store_database(store),
                                                         "SELECT policy, count(*), message FROM "
                                                         "failures GROUP BY policy");
    while (row && database_next(store_database(store), row))
        samples_note(samples, "%s: %s of its runs failed and are left out, one with: %s",
                     column_text(row, 0), column_text(row, 1), column_text(row, 2));
    if (tally.finished + tally.failed < tally.expected)
        samples_note(samples, "%lld of the study's %lld runs are missing; 'tirasim run' adds them.",
                     (long long)(tally.expected - tally.finished - tally.failed),
                     (long long)tally.expected);
    return database_check(store_database(store), error);
}

static bool note_unstarted_jobs(Store *store, Samples *samples, Error *error)
{
    Database *database = store_database(store);
    sqlite3_stmt *row = database_prepare(
        database, "SELECT count(*), outcome, job, reason FROM jobs WHERE EXISTS (SELECT 1 FROM "
                  "stored_jobs) AND start_s IS NULL AND outcome <> 'waiting' GROUP BY outcome");
    while (database_next(database, row))
        samples_note(samples, "Jobs %s before they started, in all runs: %s. One is %s: %s.",
                     column_text(row, 1), column_text(row, 0), column_text(row, 2),
                     column_text(row, 3));
    return database_check(database, error);
}

static const char *at_points(Samples *samples, size_t count)
{
    if (count == samples->point_count)
        return "";
    return arena_printf(&samples->arena, " at %zu of %zu points", count, samples->point_count);
}

static void note_load(Comparison *comparison)
{
    Samples *samples = &comparison->samples;
    size_t facts = comparison->shown, steady = 0, excessive = 0;
    double worst = 0;
    for (size_t point = 0; point < samples->point_count; point++) {
        const Runs *runs = samples->points[point].runs, *last = runs + samples->policy_count - 1;
        while (runs < last && runs->count == 0)
            runs++;
        double unservable = estimate_mean(runs_series(runs, facts + 2)).mean;
        Estimate range = estimate_paired(runs_series(runs, facts + 1), runs_series(runs, facts));
        steady += range.mean == 0 && !(unservable > 0);
        excessive += unservable > 0;
        worst = fmax(worst, unservable);
    }
    if (steady)
        samples_note(samples, "The load never needs scaling%s: one size suits it throughout.",
                     at_points(samples, steady));
    if (excessive)
        samples_note(samples,
                     "For %s%.3g%% of the time%s, the load can never be served within the "
                     "objective, even by the largest cluster.",
                     samples->point_count > 1 ? "up to " : "", 100 * worst,
                     at_points(samples, excessive));
    samples->metric_count = comparison->shown;
}

static bool read_keys(const Samples *samples, const Words *names, KeySet *keys, Error *error)
{
    for (size_t i = 0; i < names->count; i++) {
        int key = samples_key(samples, names->items[i], error);
        if (key < 0)
            return false;
        *keys |= (KeySet)1 << key;
    }
    return true;
}

Words question_over(const Question *question, const Samples *samples, KeySet keys)
{
    Words over = {0};
    for (size_t i = 0; i < question->over.count; i++)
        array_push(&over, question->over.items[i]);
    for (size_t key = 0; key < samples->key_count; key++)
        if (key_in(keys, key))
            array_push(&over, samples->keys[key].name);
    return over;
}

static void add_keys(const Samples *samples, KeySet keys, Text *text)
{
    for (size_t key = 0; key < samples->key_count; key++)
        if (key_in(keys, key))
            text_printf(text, "%s%s", samples->keys[key].name, keys >> key > 1 ? ", " : "");
}

static KeySet usually_tuned(const Samples *samples, KeySet candidates)
{
    KeySet own = 0;
    for (size_t key = 0; key < samples->key_count; key++)
        own |= (KeySet)starts_with(samples->keys[key].name, "policies.") << key;
    return own & candidates ? own & candidates : candidates;
}

static void explain_pick(const Question *question, Comparison *comparison)
{
    Text *method = &comparison->method;
    text_add(method, "The best ");
    add_keys(&comparison->samples, comparison->samples.picked, method);
    text_add(method, " is picked on ");
    if (!question->pick_on.count)
        text_printf(method, "the first %d replications",
                    comparison->samples.revision->replications / 2);
    for (size_t i = 0; i < question->pick_on.count; i++)
        text_printf(method, "%s%s", i ? ", " : "", question->pick_on.items[i]);
    text_add(method, " and reported on the rest. ");
}

/* Pools `over` first, so that one pick serves all of it, but for the keys that are picked on. */
static bool pick_best(const Question *question, KeySet over, Comparison *comparison, Error *error)
{
    Samples *samples = &comparison->samples;
    Filter picking = {0};
    KeySet tuned = 0, split = 0;
    bool ok = read_keys(samples, &question->tuned, &tuned, error);
    for (size_t i = 0; ok && i < question->pick_on.count; i++)
        if ((ok = add_condition(samples, question->pick_on.items[i], &picking, error)))
            split |= (KeySet)1 << picking.items[picking.count - 1].key;
    tuned = tuned ? tuned : usually_tuned(samples, samples->varying & ~over & ~split);
    if (ok && (!tuned || tuned & (over | split)))
        ok = fail(error, "--best needs a swept key that neither --over nor --pick-on names");
    if (ok) {
        samples_pool(samples, over & ~split);
        ok = samples_pick_best(samples, tuned, &picking, error);
        explain_pick(question, comparison);
    }
    array_free(&picking);
    return ok;
}

static bool choose_contenders(const Question *question, Comparison *comparison, Error *error)
{
    Samples *samples = &comparison->samples;
    const char *between = question->between;
    KeySet changing = comparison->jobs_alone ? samples_changing_keys(samples) : 0;
    if (!between && changing && !question->keep_keys)
        between = samples->keys[__builtin_ctzll(changing)].name;
    if (!between)
        return true;
    int key = samples_key(samples, between, error);
    if (key < 0)
        return false;
    if (!key_in(samples->varying, key))
        return fail(error, "%s is pooled or picked, so its values cannot contend", between);
    const char *contender = samples->policy_count == 1 ? samples->keys[key].name : "policy";
    if (samples_pivot(samples, key))
        comparison->contender = contender;
    else if (question->between)
        return fail(error, "the values of %s were not run at the same values of the other keys",
                    between);
    return true;
}

static bool reshape(const Question *question, Comparison *comparison, Error *error)
{
    Samples *samples = &comparison->samples;
    KeySet over = 0;
    if (!read_keys(samples, &question->over, &over, error) ||
        (question->best && !pick_best(question, over, comparison, error)))
        return false;
    samples_pool(samples, over & samples->varying);
    if (over) {
        text_add(&comparison->method, "Pooled over ");
        add_keys(samples, over, &comparison->method);
        text_add(&comparison->method, ", each value weighing the same. ");
    }
    return choose_contenders(question, comparison, error);
}

static bool check_values(Comparison *comparison, const Question *question, Error *error)
{
    Samples *samples = &comparison->samples;
    int most = 0;
    for (size_t i = 0; i < comparison_rows(comparison); i++)
        most = comparison->standings[i].n > most ? comparison->standings[i].n : most;
    if (most == 1)
        samples_note(samples, "One replication is too few for intervals or tests.");
    bool explained = !question->metric || !samples->finished || follows_reward(samples->metrics[0]);
    return most || explained ||
           fail(error, "%s does not apply to these runs: none has a value",
                samples->metrics[0]->name);
}

/* Nothing could be compared with a policy whose runs have all failed. */
static int first_with_values(const Samples *samples)
{
    for (size_t policy = 0; policy < samples->policy_count; policy++)
        for (size_t point = 0; point < samples->point_count; point++)
            if (estimate_mean(runs_series(&samples->points[point].runs[policy], 0)).n)
                return (int)policy;
    return 0;
}

bool comparison_make(Store *store, const Revision *revision, const Question *question,
                     Comparison *comparison, Error *error)
{
    *comparison = (Comparison){.contender = "policy", .jobs_alone = of_jobs_alone(store)};
    if (!load(store, revision, question->metric, comparison, error) ||
        !note_absent_runs(store, &comparison->samples, error) ||
        !note_unstarted_jobs(store, &comparison->samples, error) ||
        !narrow(&comparison->samples, &question->where, question->baseline, error))
        return false;
    note_load(comparison);
    if (!reshape(question, comparison, error))
        return false;
    int baseline = question->baseline
                       ? samples_policy(&comparison->samples, question->baseline, error)
                       : first_with_values(&comparison->samples);
    if (baseline < 0)
        return false;
    comparison->baseline = baseline;
    comparison_rank(comparison);
    return check_values(comparison, question, error);
}

void comparison_free(Comparison *comparison)
{
    samples_free(&comparison->samples);
    text_free(&comparison->method);
}
