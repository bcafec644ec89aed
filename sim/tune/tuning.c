/* From a study to its searches. rounds.c performs them. */
#include "sim/tune/tuning.h"

#include "sim/run/scores.h"
#include "sim/run/world.h"
#include "sim/study/assignment.h"
#include "sim/study/result_columns.h"

#include <assert.h>

static const Node *blame(const Study *study, const char *key)
{
    return node_blame(node_blame(study->document, "tune"), key);
}

static bool check_case_name(Reader *reader, const Study *study, const char *name)
{
    Suggestion suggestion = {.word = name};
    for (size_t i = 0; i < study->sweep.case_count; i++) {
        if (same_text(study->sweep.cases[i].key, name))
            return true;
        suggestion_offer(&suggestion, study->sweep.cases[i].key);
    }
    if (!suggestion.nearest)
        return reader_fail(reader, blame(study, "on"), "tune.on: the study has no 'cases'");
    return reader_fail(reader, blame(study, "on"),
                       "tune.on: no case is named '%s'; the nearest is '%s'", name,
                       suggestion.nearest);
}

static bool choose_cases(Tuning *tuning)
{
    const Study *study = tuning->study;
    Reader *reader = tuning->reader;
    for (size_t i = 0; i < study->tune.on.count; i++)
        if (!check_case_name(reader, study, ((const char *const *)study->tune.on.items)[i]))
            return false;
    size_t count = study->sweep.point_count / study->sweep.points_per_case;
    tuning->cases = ARENA_ARRAY(reader->arena, TuningCase, count);
    for (size_t i = 0; i < count; i++)
        if (!study->tune.on.count || tunes_only_on(study, study->sweep.cases[i].key))
            tuning->cases[tuning->case_count++] = (TuningCase){i, {study}};
    if (study->tune.on.count && tuning->case_count == count)
        return reader_fail(reader, blame(study, "on"), "tune.on: leaves no case to report on");
    return (size_t)study->tune.runs >= tuning->case_count ||
           reader_fail(reader, blame(study, "runs"),
                       "tune.runs: too few to try one setting on each of the %zu cases",
                       tuning->case_count);
}

/* The metric that `tune.metric` names, or NULL for the study's own objective, whose order regret
 * and score follow too. */
static bool read_metric(Reader *reader, const NewRevision *revision, const Column **metric)
{
    const Study *study = revision->study;
    *metric = study->tune.metric ? metric_find(study->tune.metric, reader->error) : NULL;
    if (study->tune.metric && !(*metric && metric_offered(*metric, revision->policies,
                                                          study->policy_count, reader->error)))
        return reader_blame(reader, blame(study, "metric"));
    if (*metric && (*metric)->better == BETTER_NEITHER)
        return reader_fail(reader, blame(study, "metric"),
                           "tune.metric: neither more nor less of %s is better", (*metric)->name);
    *metric = *metric && follows_reward(*metric) ? NULL : *metric;
    return true;
}

/* The tuned study sets it once for all points, and a point that dropped it would be reported on
 * stretches that the search has met. */
static bool check_share(const Tuning *tuning)
{
    Reader *reader = tuning->reader;
    const Study *study = tuning->study;
    const char *rival =
        sweep_find_key(&study->sweep, "evaluate.stretch_share", key_covered, reader->arena);
    return !rival || !tuning->held_back.splits_stretches ||
           reader_fail(reader, blame(study, "tune"),
                       "%s replaces evaluate.stretch_share, which tune must set; write "
                       "evaluate.KEY for each key that varies",
                       rival);
}

/* Whether a candidate's settings can be read in every case. */
static bool allows(void *context, const int *levels)
{
    PolicySearch *search = context;
    Tuning *tuning = search->tuning;
    Arena arena = {0};
    const Node *settings = space_settings(&search->space, levels, true, &arena);
    Error error;
    bool ok = true;
    for (size_t i = 0; ok && i < tuning->case_count; i++)
        ok = cursor_can_read(&tuning->cases[i].cursor, search_slot(search, i), settings, &error);
    if (!ok && !search->refusal)
        search->refusal = arena_text(tuning->reader->arena, error.message);
    arena_free(&arena);
    return ok;
}

/* With a budget in any case the objective is cost, and the other cases may violate at will. */
static bool read_cases(PolicySearch *search, Problem *problem)
{
    Tuning *tuning = search->tuning;
    Reader *reader = tuning->reader;
    double *budgets = ARENA_ARRAY(reader->arena, double, tuning->case_count);
    search->stretches = ARENA_ARRAY(reader->arena, int, tuning->case_count);
    for (size_t i = 0; i < tuning->case_count; i++) {
        PlanCursor *cursor = &tuning->cases[i].cursor;
        if (!cursor_visit(cursor, search_slot(search, i), reader->error))
            return false;
        const World *world = cursor->plan.world;
        double budget = world->kind == WORLD_CLUSTER ? world->control.slo.budget : NAN;
        budgets[i] = isnan(budget) ? 1 : budget;
        if (!search->metric && !isnan(budget))
            problem->budget_count = tuning->case_count;
        search->stretches[i] = world_stretch_count(world);
        search->has_share |= world->evaluate.stretch_share < 1;
        int loads = stretches_tuned_on(tuning->held_back, search->stretches[i]);
        if (loads && (!problem->distinct_loads || loads < problem->distinct_loads))
            problem->distinct_loads = loads;
    }
    problem->budgets = budgets;
    if (!search->metric)
        search->metric = score_column(problem->budget_count ? SCORE_COST : SCORE_REWARD);
    problem->loss_is_amount = search->metric->better == BETTER_LOWER;
    return true;
}

/* The search's own chances follow from the seed alone. So points begin with the same candidates,
 * and share their runs where they can. */
static bool prepare_search(PolicySearch *search)
{
    Tuning *tuning = search->tuning;
    assert(tuning->case_count > 0);
    const PlanCursor *cursor = &tuning->cases[0].cursor;
    Problem *problem = &search->search.problem;
    if (!read_cases(search, problem) || !space_read(tuning->reader, cursor, &search->space))
        return false;
    problem->dimensions = search->space.dimensions;
    problem->dimension_count = search->space.count;
    problem->starts_as_written = search->space.declared;
    problem->allowance = tuning->study->tune.runs / (int)tuning->case_count;
    problem->seed = seed_named(seed_of_replication(cursor->seed, 0), "tune");
    problem->allows = allows;
    problem->context = search;
    search->runs_code = cursor->plan.policy.type->runs_code;
    if (!search->space.count)
        return true;
    tuning->allowance += (size_t)problem->allowance * tuning->case_count;
    search_ask(&search->search);
    return search->search.trials.count > 0 ||
           fail(tuning->reader->error, "no setting that was drawn for '%s' can be run: %s",
                search->space.policy, search->refusal);
}

static void tuning_free(void *context)
{
    Tuning *tuning = context;
    for (size_t i = 0; i < tuning->case_count; i++)
        cursor_free(&tuning->cases[i].cursor);
    for (size_t i = 0; i < tuning->count; i++)
        search_free(&tuning->searches[i].search);
}

static bool check_size(Reader *reader, const Study *study, size_t searches)
{
    int runs = study->tune.runs;
    return (searches <= TUNING_MOST_SEARCHES && searches * (size_t)runs <= TUNING_MOST_RUNS) ||
           reader_fail(
               reader, blame(study, "runs"),
               "%zu searches of %d runs are more than the limits of %d searches and %d runs",
               searches, runs, TUNING_MOST_SEARCHES, TUNING_MOST_RUNS);
}

Tuning *tuning_create(Reader *reader, const NewRevision *revision)
{
    const Study *study = revision->study;
    Tuning *tuning = ARENA_NEW(reader->arena, Tuning);
    *tuning = (Tuning){reader, study};
    arena_defer(reader->arena, tuning_free, tuning);
    size_t count = study->sweep.points_per_case * study->policy_count;
    const Column *metric = NULL;
    if (!choose_cases(tuning) || !read_metric(reader, revision, &metric) ||
        !space_check_keys(reader, study) || !check_size(reader, study, count))
        return NULL;
    tuning->held_back = held_back_in(study);
    bool ok = check_share(tuning);
    tuning->searches = ARENA_ARRAY(reader->arena, PolicySearch, ok ? count : 0);
    for (size_t i = 0; ok && study->policies && i < count; i++) {
        PolicySearch *search = &tuning->searches[tuning->count++];
        *search = (PolicySearch){tuning, i / study->policy_count, i % study->policy_count,
                                 .metric = metric};
        ok = prepare_search(search);
    }
    if (ok && !tuning->allowance)
        ok = reader_fail(reader, blame(study, "search"),
                         "there is nothing to tune; name settings in tune.search, as in "
                         "{policies.mine.params.headroom: {from: 1, to: 3}}");
    return ok ? tuning : NULL;
}
