/* The clairvoyant plans from formulas, which are approximate and know nothing of a replication's
 * own chance, such as the speeds of its VMs. So it runs the replication with its plans, and with
 * the fixed sizes that might do better, and keeps the best of these trials. */
#include "sim/run/clairvoyant/clairvoyant.h"

#include "sim/run/clairvoyant/follower.h"
#include "sim/run/clairvoyant/plan_cache.h"
#include "sim/run/environment.h"
#include "sim/run/replication.h"
#include "sim/run/scores.h"

typedef struct {
    int vms_metric;
    PlanCache *shared; /* for replications that all meet one load */
} ClairvoyantSettings;

static const Setting no_settings[] = {{0}};

static void release_cache(void *cache)
{
    plan_cache_free(cache);
    free(cache);
}

static bool prepare(Reader *reader, const Node *map, void *settings)
{
    ClairvoyantSettings *self = settings;
    self->shared = NEW(PlanCache);
    plan_cache_init(self->shared);
    arena_defer(reader->arena, release_cache, self->shared);
    self->vms_metric = reader_metric(reader, map, "number_of_VMs");
    return self->vms_metric >= 0;
}

const EngineType clairvoyant_engine = {
    .name = "clairvoyant",
    .summary = "Plans its sizes from the known future. Exact in a scenario; on a cluster it plans "
               "for the expected reward, or for the least cost within control.slo.budget.",
    .settings = no_settings,
    .settings_size = sizeof(ClairvoyantSettings),
    .interval = FOLLOWER_INTERVAL,
    .reads_budget = true,
    .prepare = prepare,
};

static bool follow(const Plan *plan, SizePlan sizes, const RunRequest *request, Outcome *outcome,
                   Error *error)
{
    const ClairvoyantSettings *own = plan->policy.settings;
    Plan following = *plan;
    following.policy.type = &follower_engine;
    following.policy.settings = &(FollowerSettings){sizes, own->vms_metric};
    return run_perform(&following, request, outcome, error);
}

typedef struct {
    double merit; /* the lowest if the run failed */
    double violation, cost;
} Trial;

typedef struct {
    SizePlan sizes;
    Trial trial;
} TriedPlan;

typedef struct {
    const Plan *plan;
    RunRequest request; /* records nothing */
    const World *met;   /* with this replication's load */
    PlanCache *cache;
    ValueTable table; /* for the plans that the cache lacks */
    ARRAY(TriedPlan) tried;

    SizePlan best;
    PlannedSize best_fixed; /* the storage of `best`, if that has one size */
    double merit;
    Outcome outcome;
    int likely_fixed_vms; /* by the best of the plans */
} Trials;

/* Runs that are over the budget come last, by their violations. */
static Trial trial_of(const Plan *plan, const double *scores)
{
    Trial trial = {scores[SCORE_REWARD], scores[SCORE_SLO_VIOLATION], scores[SCORE_VM_HOURS]};
    if (!isnan(plan->slo_budget))
        trial.merit =
            -trial.cost - (trial.violation > plan->slo_budget ? 1e12 * (1 + trial.violation) : 0);
    return trial;
}

static Trial try_sizes(Trials *trials, SizePlan sizes)
{
    Outcome outcome = {0};
    Trial trial = {-INFINITY, 1, INFINITY};
    if (sizes.count > 0 && follow(trials->plan, sizes, &trials->request, &outcome, &(Error){0}))
        trial = trial_of(trials->plan, outcome.scores);
    if (sizes.count == 0 || (trial.merit <= trials->merit && trials->best.count > 0)) {
        outcome_free(&outcome);
        return trial;
    }
    outcome_free(&trials->outcome);
    trials->outcome = outcome;
    trials->merit = trial.merit;
    trials->best = sizes;
    trials->best_fixed = sizes.items[0];
    if (sizes.count == 1)
        trials->best.items = &trials->best_fixed;
    return trial;
}

static bool are_same(SizePlan one, SizePlan other)
{
    for (size_t i = 0; i < one.count && one.count == other.count; i++) {
        PlannedSize a = one.items[i], b = other.items[i];
        if (a.order != b.order || a.from != b.from || a.vms != b.vms)
            return false;
    }
    return one.count == other.count;
}

/* On a small cluster, many terms lead to the same sizes. */
static Trial try_once(Trials *trials, SizePlan sizes)
{
    for (size_t i = 0; i < trials->tried.count; i++)
        if (are_same(trials->tried.items[i].sizes, sizes))
            return trials->tried.items[i].trial;
    Trial trial = try_sizes(trials, sizes);
    array_push(&trials->tried, (TriedPlan){sizes, trial});
    return trial;
}

static Trial try_plan(Trials *trials, PlanTerms terms)
{
    ClusterPlan made =
        plan_cache_get(trials->cache, trials->met, terms, &trials->table, trials->request.cancel);
    Trial trial = try_once(trials, made.sizes);
    if (trial.merit == trials->merit)
        trials->likely_fixed_vms = made.fixed_vms;
    return trial;
}

/* Under a budget. Speeds and prices are on ladders, so that replications share most plans. */

enum { MOST_SPEED_RUNG = 24, TOP_PRICE_RUNG = 127 };

static PlanTerms terms_at(const Trials *trials, int speed_rung, int price_rung)
{
    /* At the bottom a miss costs one VM, and at the top more than it could ever save. */
    double top = 16.0 * world_bounds(trials->met).most;
    return (PlanTerms){pow(top, (double)price_rung / TOP_PRICE_RUNG), pow(1.015, speed_rung)};
}

/* The boldest speed whose plan, at the top price, leaves half of the budget to spend. Steps double
 * until they pass it. Where no plan does, it stops once caution no longer saves misses. */
static int find_speed(Trials *trials)
{
    Trial last = try_plan(trials, terms_at(trials, 0, TOP_PRICE_RUNG));
    double allowed = trials->plan->slo_budget / 2;
    bool bolder = last.violation <= allowed;
    int safe = bolder ? 0 : -MOST_SPEED_RUNG, unsafe = bolder ? MOST_SPEED_RUNG : 0;
    for (int step = 1; unsafe - safe > 1; step *= 2) {
        int middle = (safe + unsafe) / 2;
        int rung = (int)(bolder ? fmin(safe + step, middle) : fmax(unsafe - step, middle));
        Trial trial = try_plan(trials, terms_at(trials, rung, TOP_PRICE_RUNG));
        if (!bolder && safe == -MOST_SPEED_RUNG && trial.violation <= trials->plan->slo_budget &&
            trial.violation > 0.9 * last.violation)
            return unsafe;
        *(trial.violation <= allowed ? &safe : &unsafe) = rung;
        last = trial;
    }
    return safe;
}

/* The lower the price of a miss, the more windows a plan gives up, beginning with the dearest. */
static void try_plans_within_budget(Trials *trials)
{
    int speed = find_speed(trials), within = TOP_PRICE_RUNG, over = -1;
    while (within - over > 1) {
        int rung = (within + over) / 2;
        Trial trial = try_plan(trials, terms_at(trials, speed, rung));
        *(trial.violation <= trials->plan->slo_budget ? &within : &over) = rung;
    }
}

/* Fixed sizes */

static double try_fixed(Trials *trials, int vms)
{
    if (trials->best.count == 1 && trials->best_fixed.vms == vms && isfinite(trials->merit))
        return trials->merit;
    return try_sizes(trials, (SizePlan){&(PlannedSize){.vms = vms}, 1}).merit;
}

/* Climbs from `vms` until no neighbour is better, by steps that double while they gain. */
static void climb_fixed_sizes(Trials *trials, int vms, double merit)
{
    SizeBounds bounds = world_bounds(trials->plan->world);
    int below = bounds.least - 1, above = bounds.most + 1; /* the nearest that are no better */
    for (int step = -1; above - below > 2;) {
        int next = vms + step;
        if (next <= below || next >= above) {
            step = vms - below > 1 ? -1 : 1;
            continue;
        }
        double found = try_fixed(trials, next);
        if (found > merit) {
            *(step < 0 ? &above : &below) = vms;
            vms = next;
            merit = found;
            step *= 2;
        } else {
            *(step < 0 ? &below : &above) = next;
        }
    }
}

/* A fixed size can beat a plan that keeps the budget only if it is below the plan's mean size. */
static void try_cheaper_fixed_sizes(Trials *trials)
{
    double hours = to_seconds(trials->met->evaluate.length.duration) / 3600, before = trials->merit;
    int vms = (int)ceil(trials->outcome.scores[SCORE_VM_HOURS] / hours - 1e-6) - 1;
    if (vms >= world_bounds(trials->met).least && try_fixed(trials, vms) > before)
        climb_fixed_sizes(trials, vms, trials->merit);
}

/* Where the formulas find a limit out of reach, the largest size may yet keep it. */
static void try_fixed_sizes(Trials *trials)
{
    int likely_vms = trials->likely_fixed_vms;
    int most = world_bounds(trials->plan->world).most;
    double likely = try_fixed(trials, likely_vms);
    double largest = most > likely_vms ? try_fixed(trials, most) : likely;
    climb_fixed_sizes(trials, largest > likely ? most : likely_vms, fmax(likely, largest));
}

static bool run_best(Trials *trials, const RunRequest *request, Outcome *outcome, Error *error)
{
    const Plan *plan = trials->plan;
    if (isnan(plan->slo_budget))
        try_plan(trials, (PlanTerms){.speed = 1});
    else
        try_plans_within_budget(trials);
    if (isfinite(trials->merit) && trials->outcome.scores[SCORE_SLO_VIOLATION] <= plan->slo_budget)
        try_cheaper_fixed_sizes(trials);
    else if (plan->world->kind != WORLD_SCENARIO && trials->best.count > 0)
        try_fixed_sizes(trials);
    if (isfinite(trials->merit) && !request->record && !request->experiences) {
        *outcome = trials->outcome;
        return not_cancelled(request->cancel, error);
    }
    outcome_free(&trials->outcome);
    outcome_init(outcome);
    return not_cancelled(request->cancel, error) &&
           follow(plan, trials->best, request, outcome, error);
}

bool clairvoyant_perform(const Plan *plan, const RunRequest *request, Outcome *outcome,
                         Error *error)
{
    Arena arena = {0};
    PlanCache own;
    plan_cache_init(&own);
    Trials trials = {plan, *request, world_of_replication(plan->world, request, &arena), &own,
                     .merit = -INFINITY};
    if (trials.met == plan->world)
        trials.cache = ((const ClairvoyantSettings *)plan->policy.settings)->shared;
    trials.request.record = false;
    trials.request.experiences = NULL;
    bool ok = run_best(&trials, request, outcome, error);
    array_free(&trials.tried);
    value_table_free(&trials.table);
    plan_cache_free(&own);
    arena_free(&arena);
    return ok;
}
