/* Plans a cluster's sizes by a beam search. Stage by stage, each of a few paths tries a few sizes,
 * carrying its own backlog, cold VMs and open window with it. Those go on whose value so far, plus
 * the value table's from where they stand, is greatest. The search is made with each valuation. */
#include "sim/run/clairvoyant/size_plan.h"

/* Paths compete within their kind, as their ranks are not fully comparable. */
typedef enum {
    PATH_STEADY, /* has kept one size in the open window, so need not fear the rest of it */
    PATH_SETTLED,
    PATH_UNSETTLED, /* has a backlog, a cold VM or a change under way */
    PATH_KIND_COUNT
} PathKind;

/* So many of each kind go on. */
static const int most_paths[PATH_KIND_COUNT] = {4, 5, 10};

/* So many of the best paths try sizes that the table does not suggest. */
enum { MOST_EXPLORING = 6 };

/* A path's changes of size, from the latest back. Paths share their common past. */
typedef struct Change {
    struct Change *before;
    int references;
    int vms;
    Time at;
    bool queued; /* behind the change before it */
} Change;

typedef struct {
    Transient state;
    int vms;    /* that it is changing to */
    Time ready; /* when the join or leave under way is over */
    Window window;
    double earned; /* in the closed windows, less the boots */
    double rank;
    Change *changes;
    bool queued;         /* as in Change, for a change in the latest stage */
    bool changed_within; /* the open window, after its start */
} Path;

typedef ARRAY(Path) Paths;

typedef struct {
    const World *world;
    const atomic_bool *cancel;
    ValueTable *table;
    Paths paths;
    Paths tried; /* in this stage; their `changes` are borrowed, and lack the stage's own */

    double *held;  /* by level: about what that size earns if it is never changed */
    SizePlan best; /* of the whole paths so far */
    double best_earned;
} Search;

static Change *add_change(Change *before, int vms, Time at, bool queued)
{
    return duplicate(&(Change){before, 1, vms, at, queued}, sizeof(Change));
}

static void release_changes(Change *change)
{
    while (change && --change->references == 0) {
        Change *before = change->before;
        free(change);
        change = before;
    }
}

/* One path through one stage */

/* VMs join, or leave, one after another. */
static Time turn_length(const ValueTable *table, int from_vms, int to_vms)
{
    return to_vms > from_vms ? table->join : table->leave;
}

static void serve_piece(ValueTable *table, Path *path, Time now, LoadPiece piece)
{
    TransientModel *model = table->steady.model;
    while (now < piece.until) {
        int pending = path->vms - path->state.vms;
        Time stop = pending ? time_min(path->ready, piece.until) : piece.until;
        window_serve(&path->window, model, &path->state, pending, piece.demand,
                     to_seconds(stop - now));
        now = stop;
        if (pending && now == path->ready) {
            Time turn = turn_length(table, path->state.vms, path->vms);
            int moved = turn == 0 ? pending : pending / abs(pending);
            transient_resize(model, &path->state, path->state.vms + moved);
            path->ready += turn;
        }
    }
}

/* As near to `vms` as the path can get with joins or leaves that start within the stage. */
static int reachable(const ValueTable *table, const Stage *stage, const Path *path, int vms)
{
    const ClusterFacts *facts = &table->steady.valuer.facts;
    vms = vms < facts->min_vms ? facts->min_vms : vms > facts->max_vms ? facts->max_vms : vms;
    int change = vms - path->vms, pending = path->vms - path->state.vms;
    if (change * pending < 0 || (change > 0 && stage->from < table->steady.lead))
        return path->vms;
    Time turn = turn_length(table, path->vms, vms);
    if (turn == 0)
        return vms;
    Time room = time_max(0, stage->to - (pending ? path->ready : stage->from));
    int turns = (int)time_min(abs(change), (room + turn - 1) / turn);
    return path->vms + (change > 0 ? turns : -turns);
}

static void serve_stage(ValueTable *table, const Stage *stage, Path *path)
{
    const LoadPiece *pieces = &table->stages.pieces.items[stage->first_piece];
    for (size_t i = 0; i < stage->piece_count; i++)
        serve_piece(table, path, i ? pieces[i - 1].until : stage->from, pieces[i]);
    if (stage->ends_window) {
        path->earned += window_value(&table->steady.valuer, &path->window);
        path->window = (Window){0};
        path->changed_within = false;
    }
}

static Path follow(ValueTable *table, size_t index, Path path, int vms)
{
    const Stage *stage = &table->stages.list.items[index];
    path.queued = path.vms != path.state.vms;
    if (!path.queued)
        path.ready = stage->from + turn_length(table, path.vms, vms);
    if (vms > path.vms)
        path.earned -= (vms - path.vms) * value_table_boot_cost(table, index, vms);
    path.changed_within |= vms != path.vms && path.window.seconds > 0;
    path.vms = vms;
    serve_stage(table, stage, &path);

    path.rank = path.earned + value_table_after(table, index, &path.state, vms, path.ready);
    if (!stage->ends_window) {
        /* An open window is valued as if it went on well, and alike for all paths. */
        Window whole = path.window;
        window_add(&whole, &table->rests[index]);
        path.rank += window_value(&table->steady.valuer, &whole);
    }
    return path;
}

/* A size that is held from time 0 starts the evaluation with the backlog that training gave it. */
static Path start_path(Search *search, int vms)
{
    Time start = world_evaluation_start(search->world);
    Demand before = world_load_at(search->world, time_max(0, start - 1), (size_t[2]){0}).demand;
    Path path = {{vms}, vms, .changes = add_change(NULL, vms, 0, false)};
    transient_serve(search->table->steady.model, &path.state, before, false, to_seconds(start),
                    &(Served){0});
    return path;
}

/* The beam */

static PathKind kind_of(const Path *path)
{
    bool settled =
        path->vms == path->state.vms && path->state.backlog == 0 && path->state.cold_vms == 0;
    return settled ? PATH_SETTLED : PATH_UNSETTLED;
}

/* Whether their futures are so alike that only the better need go on. */
static bool are_alike(const Path *one, const Path *other)
{
    return one->vms == other->vms && one->changed_within == other->changed_within &&
           one->state.vms == other->state.vms &&
           (one->state.backlog > 0) == (other->state.backlog > 0) &&
           transient_coldness(&one->state) == transient_coldness(&other->state);
}

/* Keeps `tried` in falling order of rank, with the earlier first among equals. */
static void offer(Paths *tried, const Path *path)
{
    size_t place = 0;
    while (place < tried->count && !are_alike(&tried->items[place], path))
        place++;
    if (place == tried->count)
        array_push(tried, *path);
    else if (path->rank <= tried->items[place].rank)
        return;
    for (; place > 0 && tried->items[place - 1].rank < path->rank; place--)
        tried->items[place] = tried->items[place - 1];
    tried->items[place] = *path;
}

/* Tries to stay, to go where the table leads, and if it `explores`, the sizes next to both. */
static void loop_station(Search *search, size_t index, const Path *path, bool explores)
{
    ValueTable *table = search->table;
    int goal = value_table_goal(table, index, path->vms), step = 1 + goal / 256;
    int sizes[] = {path->vms, goal, path->vms - 1, path->vms + 1, goal - step, goal + step};
    for (size_t i = 0; i < (explores ? COUNT_OF(sizes) : 2); i++) {
        sizes[i] = reachable(table, &table->stages.list.items[index], path, sizes[i]);
        size_t first = 0;
        while (sizes[first] != sizes[i])
            first++;
        if (first == i) {
            Path next = follow(table, index, *path, sizes[i]);
            offer(&search->tried, &next);
        }
    }
}

static void drop_paths(Search *search)
{
    while (search->paths.count > 0)
        release_changes(search->paths.items[--search->paths.count].changes);
}

static void keep_best(Search *search, Time stage_start)
{
    int counts[PATH_KIND_COUNT] = {0};
    Paths kept = search->tried;
    kept.count = 0;
    for (size_t i = 0; i < search->tried.count; i++) {
        Path path = search->tried.items[i];
        bool steady = !path.changed_within && counts[PATH_STEADY] < most_paths[PATH_STEADY];
        PathKind kind = steady ? PATH_STEADY : kind_of(&path);
        if (counts[kind]++ >= most_paths[kind])
            continue;
        path.changes->references++;
        if (path.vms != path.changes->vms)
            path.changes = add_change(path.changes, path.vms, stage_start, path.queued);
        kept.items[kept.count++] = path;
    }
    drop_paths(search);
    search->tried = search->paths;
    search->paths = kept;
}

/* In the first stage there is a path for each size, which it keeps. */
static void take_stage(Search *search, size_t index)
{
    ValueTable *table = search->table;
    bool first = search->paths.count == 0;
    for (size_t i = 0; i < search->paths.count; i++)
        loop_station(search, index, &search->paths.items[i], i < MOST_EXPLORING);
    for (size_t level = 0; first && level < table->steady.sizes.count; level++) {
        Path path = start_path(search, table->steady.sizes.items[level]);
        array_push(&search->paths, path);
        path = follow(table, index, path, path.vms);
        offer(&search->tried, &path);
    }
    keep_best(search, table->stages.list.items[index].from);
}

/* Whole runs */

static bool cancelled(const Search *search)
{
    return search->cancel && *search->cancel;
}

/* A VM that waits its turn to leave serves all the same. Where the reward counts it as gone, a run
 * of leaves is therefore ordered at once. */
static SizePlan plan_of(const Change *last, const World *world, Time lead)
{
    size_t count = 0;
    for (const Change *change = last; change; change = change->before)
        count++;
    SizePlan plan = {NEW_ARRAY(PlannedSize, count), count, count};
    Time order = TIME_NEVER;
    int leaves_to = INT_MAX;
    for (const Change *change = last; change; change = change->before) {
        bool grows = change->before && change->vms > change->before->vms;
        int vms = leaves_to < change->vms ? leaves_to : change->vms;
        order = time_min(order, change->at - (grows ? lead : 0));
        plan.items[--count] = (PlannedSize){order, change->at, vms};
        leaves_to = !grows && change->queued && world->metrics.used[METRIC_VMS] ? vms : INT_MAX;
    }
    return plan;
}

static void consider(Search *search, const Path *whole)
{
    if (search->best.count > 0 && whole->earned <= search->best_earned)
        return;
    array_free(&search->best);
    search->best = plan_of(whole->changes, search->world, search->table->steady.lead);
    search->best_earned = whole->earned;
}

static void search_by(Search *search, Valuation valuation)
{
    ValueTable *table = search->table;
    size_t levels = table->steady.sizes.count;
    memset(search->held, 0, levels * sizeof *search->held);
    Time now = world_evaluation_start(search->world);
    while (now < world_end(search->world) &&
           value_table_fill(table, valuation, now, search->cancel)) {
        for (size_t index = 0; index < table->usable && !cancelled(search); index++)
            take_stage(search, index);
        for (size_t level = 0; level < levels; level++)
            search->held[level] += value_table_held(table, level);
        now = table->stages.list.items[table->usable - 1].to;
    }
    for (size_t i = 0; i < search->paths.count; i++)
        consider(search, &search->paths.items[i]);
    drop_paths(search);
}

static int best_fixed_size(const Search *search)
{
    const SteadyValues *steady = &search->table->steady;
    size_t best = 0;
    for (size_t level = 0; level < steady->sizes.count; level++)
        best = search->held[level] > search->held[best] ? level : best;
    return steady->sizes.items[best];
}

ClusterPlan plan_cluster(const World *world, PlanTerms terms, ValueTable *table,
                         const atomic_bool *cancel)
{
    Search search = {world, cancel, table};
    value_table_prepare(table, world, terms);
    search.held = NEW_ARRAY(double, table->steady.sizes.count);
    search_by(&search, VALUE_BY_STAGE);
    if (table->valuations_differ)
        search_by(&search, VALUE_BY_WINDOW);
    if (cancelled(&search))
        array_free(&search.best);
    ClusterPlan plan = {search.best, best_fixed_size(&search)};

    free(search.held);
    array_free(&search.paths);
    array_free(&search.tried);
    return plan;
}
