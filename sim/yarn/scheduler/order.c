/* Keeps queues and asks in the order in which they are served, so that a descent finds each next
 * one at the front, and keeps the sums that the limits are made of. */
#include "sim/yarn/scheduler/internal.h"

static Rank queue_rank(const Queue *queue)
{
    const Calculator *calculator = &queue->partition->calculator;
    bool guaranteed = queue->share->absolute_capacity > 0;
    Resource measure = guaranteed ? greater(calculator, queue->share->guaranteed, calculator->step)
                                  : calculator->total;
    Rank rank = {!guaranteed, divide(calculator, queue->used, measure), queue->rank.order};
    if (queue->parent->spec->ordering == ORDER_PRIORITY_UTILIZATION)
        rank.tier =
            (2 * rank.tier + (rank.load >= 1)) * (INT64_C(1) << 33U) - queue->spec->priority;
    return rank;
}

static void relist(Queue *queue)
{
    for (; queue->parent; queue = queue->parent) {
        bool listed = queue->ready.count && !queue->stalled;
        Rank rank = listed ? queue_rank(queue) : queue->rank;
        if (listed && queue->listed)
            lineup_move(&queue->parent->ready, queue->rank, rank);
        else if (listed)
            lineup_add(&queue->parent->ready, rank, queue);
        else if (queue->listed)
            lineup_remove(&queue->parent->ready, queue->rank);
        queue->listed = listed;
        queue->rank = rank;
    }
}

void leaf_changed(Queue *leaf)
{
    leaf->stalled = leaf->knows_user_limit = false;
    leaf->next_size = (Resource){0};
    relist(leaf);
    leaf->partition->awake = true;
    const SchedulerHooks *hooks = &leaf->partition->scheduler->hooks;
    hooks->wake(hooks->context);
    if (hooks->changed)
        hooks->changed(hooks->context, leaf);
}

void leaf_stall(Queue *leaf)
{
    leaf->stalled = true;
    relist(leaf);
}

/* Between queues of equal relative use, the larger goes first, and then the one listed first. */
static int by_size(const void *left, const void *right)
{
    const Queue *a = *(Queue *const *)left, *b = *(Queue *const *)right;
    int label = a->partition->label;
    Resource of_a = capacity_amount(&a->spec->labels[label].capacity);
    Resource of_b = capacity_amount(&b->spec->labels[label].capacity);
    if (a->share->absolute_capacity != b->share->absolute_capacity)
        return a->share->absolute_capacity > b->share->absolute_capacity ? -1 : 1;
    if (of_a.memory_mb != of_b.memory_mb)
        return of_a.memory_mb > of_b.memory_mb ? -1 : 1;
    return a->spec->number - b->spec->number;
}

static Resource dominant_part(const Calculator *calculator, Resource used)
{
    bool memory = (double)used.memory_mb * (double)calculator->total.vcores >=
                  (double)used.vcores * (double)calculator->total.memory_mb;
    return memory ? (Resource){used.memory_mb, 0} : (Resource){0, used.vcores};
}

static void recount_dominant_use(Queue *leaf)
{
    const Partition *partition = leaf->partition;
    const Leaf *counts = &partition->scheduler->leaves[leaf->spec->number];
    leaf->dominant_use = (Resource){0};
    for (size_t i = 0; i < counts->users.count; i++) {
        Resource used = counts->users.items[i]->tenants[partition->label].used;
        leaf->dominant_use = plus(leaf->dominant_use, dominant_part(&partition->calculator, used));
    }
}

void partition_reorder(Partition *partition)
{
    int count = partition->scheduler->tree->queue_count;
    Queue **sorted = NEW_ARRAY(Queue *, count);
    for (int i = 0; i < count; i++)
        sorted[i] = &partition->queues[i];
    qsort(sorted, count, sizeof *sorted, by_size);
    for (int i = 0; i < count; i++) {
        sorted[i]->rank.order = i;
        sorted[i]->listed = false;
        if (!sorted[i]->spec->leaf)
            sorted[i]->ready.count = 0;
    }
    free(sorted);
    for (Queue *queue = partition->queues; queue < partition->queues + count; queue++) {
        if (queue->spec->leaf) {
            recount_dominant_use(queue);
            leaf_changed(queue);
        }
    }
}

Rank app_turn(const App *app)
{
    if (app->queue->ordering != ORDER_FAIR)
        return app->rank;
    double load = (double)app->used_mb;
    if (app->queue->size_based_weight)
        load = ratio_of(load, log2(1 + load + (double)app->pending_mb));
    return (Rank){0, load, app->rank.order};
}

static Rank ask_rank(const Ask *ask)
{
    Rank rank = app_turn(ask->app);
    rank.order = ask->rank.order;
    return rank;
}

static void reorder_asks(const App *app)
{
    if (app->queue->ordering != ORDER_FAIR)
        return;
    for (Ask *ask = app->asks; ask; ask = ask->next) {
        if (ask->listed) {
            Rank rank = ask_rank(ask);
            lineup_move(&ask->leaf->ready, ask->rank, rank);
            ask->rank = rank;
        }
    }
}

static void set_listed(Ask *ask, bool listed)
{
    Queue *leaf = ask->leaf;
    Tenant *tenant = ask->tenant;
    ask->listed = listed;
    if (listed) {
        ask->rank = ask_rank(ask);
        lineup_add(&leaf->ready, ask->rank, ask);
    } else {
        lineup_remove(&leaf->ready, ask->rank);
    }
    int change = listed ? 1 : -1;
    tenant->listed_asks += change;
    if (tenant->listed_asks != listed)
        return;
    leaf->active_users += change;
    leaf->active_weight =
        leaf->active_users ? leaf->active_weight + change * (double)tenant->weight : 0;
    leaf->active_use = plus(leaf->active_use, times(tenant->used, change));
}

void ask_change_unplaced(Ask *ask, int change)
{
    Resource amount = times(ask->size, change);
    ask->unplaced += change;
    ask->leaf->pending = plus(ask->leaf->pending, amount);
    ask->tenant->pending = plus(ask->tenant->pending, amount);
    ask->app->pending_mb += amount.memory_mb;
    if (ask->listed != (ask->unplaced > 0))
        set_listed(ask, ask->unplaced > 0);
    if (ask->app->queue->size_based_weight)
        reorder_asks(ask->app);
}

void ask_change_use(Ask *ask, int containers)
{
    Resource amount = times(ask->size, containers);
    Queue *leaf = ask->leaf;
    Tenant *tenant = ask->tenant;
    const Calculator *calculator = &leaf->partition->calculator;
    Resource before = tenant->used;
    tenant->used = plus(before, amount);
    if (calculator->dominant)
        leaf->dominant_use = plus(minus(leaf->dominant_use, dominant_part(calculator, before)),
                                  dominant_part(calculator, tenant->used));
    if (tenant->listed_asks)
        leaf->active_use = plus(leaf->active_use, amount);
    for (Queue *queue = leaf; queue; queue = queue->parent)
        queue->used = plus(queue->used, amount);
    ask->app->used_mb += amount.memory_mb;
    reorder_asks(ask->app);
}
