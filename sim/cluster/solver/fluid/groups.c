#include "sim/cluster/solver/fluid/groups.h"

#include "base/extremes.h"

#include <assert.h>
#include <string.h>

static bool pooled(const Groups *groups)
{
    return routing_pools(groups->backlogs.model->routing);
}

static double toward(double from, double to, double part)
{
    return from + (to - from) * part;
}

/* Evens out what the workers of both hold. */
static void join(WorkerQueue *queue, const WorkerQueue *other)
{
    queue->copies += other->copies;
    double part = (double)other->copies / queue->copies;
    queue->backlog = toward(queue->backlog, other->backlog, part);
    queue->held.count = toward(queue->held.count, other->held.count, part);
    queue->held.sojourn_sum_s = toward(queue->held.sojourn_sum_s, other->held.sojourn_sum_s, part);
    queue->diffusion.wait_s = toward(queue->diffusion.wait_s, other->diffusion.wait_s, part);
}

/* Workers that are routed to regardless of what they hold */

static bool nearly(double a, double b, double scale)
{
    return fabs(a - b) <= 1e-3 * (a + scale);
}

void groups_join_equals(Groups *groups)
{
    WorkerQueue *queues = groups->backlogs.queues.items;
    size_t last = 0;
    for (size_t i = 1; i < groups->backlogs.queues.count; i++) {
        const WorkerQueue *one = &queues[last], *other = &queues[i];
        if (workers_are_alike(&one->worker, &other->worker) &&
            nearly(one->backlog, other->backlog, 1) &&
            nearly(one->diffusion.wait_s, other->diffusion.wait_s, one->worker.service_s))
            join(&queues[last], other);
        else
            queues[++last] = *other;
    }
    groups->backlogs.queues.count = last + 1;
}

/* A closed loop has a station, and so a queue, for each worker. */
static bool may_share_queue(const Groups *groups, const Worker *one, const Worker *other)
{
    return groups->backlogs.model->clients.threads == 0 && workers_are_alike(one, other);
}

/* A worker that stays goes on from the state of its group. Neighbours that come from the same
 * group, or are both new, make one group if they are alike. */
static void set_equals(Groups *groups, const Worker *workers, size_t count)
{
    static const WorkerQueue empty;
    Backlogs *backlogs = &groups->backlogs;
    const WorkerQueue *group = backlogs_start_anew(backlogs), *last_source = NULL;
    const Worker *old = groups->workers.items;
    size_t at = 0, first_of_group = 0;
    assert(group || groups->workers.count == 0);
    for (size_t i = 0; i < count; i++) {
        for (; at < groups->workers.count && old[at].vm < workers[i].vm; at++)
            if (at + 1 == first_of_group + (size_t)group->copies)
                first_of_group += (size_t)group++->copies;
        bool stays = at < groups->workers.count && old[at].vm == workers[i].vm;
        const WorkerQueue *source = stays ? group : &empty;
        if (source != last_source || !may_share_queue(groups, &workers[i - 1], &workers[i])) {
            array_push(&backlogs->queues, *source);
            WorkerQueue *queue = &backlogs->queues.items[backlogs->queues.count - 1];
            queue->worker = workers[i];
            queue->copies = 0;
            if (backlogs->model->routing == ROUTING_ROUND_ROBIN)
                queue->worker.share = 1 / (double)count;
        }
        backlogs->queues.items[backlogs->queues.count - 1].copies++;
        last_source = source;
    }
}

static void end_one_of_equals(Groups *groups, int vm, bool failed)
{
    const Worker *worker = worker_numbered(groups->workers.items, groups->workers.count, vm);
    if (!worker)
        return;
    const WorkerQueue *queue = groups->backlogs.queues.items;
    for (ptrdiff_t before = worker - groups->workers.items; before >= queue->copies; queue++)
        before -= queue->copies;
    backlogs_depart(&groups->backlogs, worker, queue->held, failed);
}

void groups_report_each_equal(const Groups *groups, NodeActivity *nodes, Slice *slice)
{
    if (pooled(groups) || !slice->each_node)
        return;
    size_t group = slice->node_count, worker = groups->workers.count;
    while (worker > group) {
        NodeActivity node = nodes[--group];
        for (int copies = groups->backlogs.queues.items[group].copies; copies > 0; copies--) {
            node.vm = groups->workers.items[--worker].vm;
            nodes[worker] = node;
        }
    }
    slice->node_count = groups->workers.count;
}

/* Pools */

static bool has_failed(const Groups *groups, int vm)
{
    for (size_t i = 0; i < groups->failed.count; i++)
        if (groups->failed.items[i] == vm)
            return true;
    return false;
}

/* From a shared queue a worker takes only what it is serving. */
static void leave_pool(Groups *groups, WorkerQueue *queue, int vm)
{
    double part = 1;
    if (groups->pool.routing == ROUTING_SHARED && queue->copies > 1 &&
        queue->held.count > queue->worker.cpus)
        part = queue->worker.cpus / queue->held.count;
    RequestGroup own = {part * queue->held.count, part * queue->held.sojourn_sum_s};
    backlogs_depart(&groups->backlogs, &queue->worker, own, has_failed(groups, vm));
    if (--queue->copies == 0)
        return;
    double growth = 1 + (1 - part) / queue->copies;
    queue->backlog *= growth;
    queue->held = (RequestGroup){growth * queue->held.count, growth * queue->held.sojourn_sum_s};
}

/* The groups are taken to hold the workers in order of their numbers. */
static void set_pool(Groups *groups, const Worker *workers, size_t count)
{
    __auto_type queues = &groups->backlogs.queues;
    const Worker *old = groups->workers.items;
    size_t at = 0, kept = 0, stayed = 0;
    for (size_t i = 0; i < queues->count; i++) {
        WorkerQueue *queue = &queues->items[i];
        for (const Worker *end = old + queue->copies; old < end; old++) {
            while (at < count && workers[at].vm < old->vm)
                at++;
            if (at == count || workers[at].vm != old->vm)
                leave_pool(groups, queue, old->vm);
        }
        stayed += (size_t)queue->copies;
        if (queue->copies > 0)
            queues->items[kept++] = *queue;
    }
    queues->count = kept;
    if (count > stayed)
        array_push(queues, (WorkerQueue){.copies = (int)(count - stayed)});
    groups->failed.count = 0;
    pool_of_workers(&groups->pool, groups->backlogs.model->routing, workers, count);
    if (count > 0)
        groups_balance(groups, 0, 0);
}

/* More requests than chance would put between two workers of a pool. */
static double clear_gap(const WorkerQueue *queue)
{
    return 2 * queue->worker.cpus + 2;
}

static void join_level(Groups *groups, double more)
{
    WorkerQueue *queues = groups->backlogs.queues.items;
    size_t last = 0;
    for (size_t i = 1; i < groups->backlogs.queues.count; i++) {
        if (0.95 * queues[last].backlog - queues[i].backlog < clear_gap(&queues[last]))
            join(&queues[last], &queues[i]);
        else
            queues[++last] = queues[i];
    }
    for (; last > 0 && queues[last].backlog + more / queues[last].copies > queues[last - 1].backlog;
         last--)
        join(&queues[last - 1], &queues[last]);
    groups->backlogs.queues.count = last + 1;
}

/* The share of the requests that go to the fullest workers, who are this part of all. */
static double share_of_fullest(Routing routing, double part)
{
    return routing == ROUTING_TWO_CHOICES ? part * part : floor(part);
}

/* Until some group draws level with the next. */
static double time_apart_s(const Groups *groups, double rate)
{
    const WorkerQueue *queues = groups->backlogs.queues.items;
    double seconds = INFINITY, capacity = groups->pool.capacity / groups->pool.workers;
    for (size_t i = 1; i < groups->backlogs.queues.count; i++) {
        const WorkerQueue *fuller = &queues[i - 1], *emptier = &queues[i];
        double closing =
            greater(capacity, rate * emptier->worker.share) - rate * fuller->worker.share;
        if (closing > 0)
            seconds = lesser(seconds, (fuller->backlog - emptier->backlog) / closing);
    }
    return greater(seconds, 1e-6);
}

double groups_balance(Groups *groups, double rate, double more)
{
    const Pool *pool = &groups->pool;
    join_level(groups, pool->routing == ROUTING_SHARED ? INFINITY : more);
    WorkerQueue *queues = groups->backlogs.queues.items;
    size_t count = groups->backlogs.queues.count;
    bool flat_out = count == 1 && queues->backlog > clear_gap(queues);
    groups->sharing = pool_sharing(pool, flat_out ? INFINITY : rate);
    Worker average = pool_average_worker(pool, &groups->sharing);
    double fuller = 0, taken = 0;
    for (WorkerQueue *queue = queues; queue < queues + count; queue++) {
        fuller += queue->copies;
        double share = share_of_fullest(pool->routing, fuller / pool->workers) - taken;
        taken += share;
        queue->worker = average;
        queue->worker.share = share / queue->copies;
    }
    return time_apart_s(groups, rate);
}

/* Both kinds */

void groups_set_workers(Groups *groups, const Worker *workers, size_t count)
{
    if (pooled(groups))
        set_pool(groups, workers, count);
    else
        set_equals(groups, workers, count);
    array_reserve(&groups->workers, count);
    groups->workers.count = count;
    if (count > 0)
        memcpy(groups->workers.items, workers, count * sizeof *workers);
}

void groups_end_worker(Groups *groups, int vm, bool failed)
{
    if (!pooled(groups))
        end_one_of_equals(groups, vm, failed);
    else if (failed)
        array_push(&groups->failed, vm);
}

static NodeActivity mean_activity(const Groups *groups, const NodeActivity *nodes)
{
    NodeActivity mean = {groups->workers.items->vm};
    for (size_t i = 0; i < groups->backlogs.queues.count; i++) {
        double part = groups->backlogs.queues.items[i].copies / (double)groups->workers.count;
        mean.served_rate += part * nodes[i].served_rate;
        mean.cpu_percent += part * nodes[i].cpu_percent;
        mean.runnable += part * nodes[i].runnable;
    }
    return mean;
}

static void report_each_of_pool(const Groups *groups, NodeActivity mean, NodeActivity *nodes)
{
    const CpuUse *use = &groups->backlogs.model->cpu_use;
    const Pool *pool = &groups->pool;
    double used = mean.cpu_percent - use->idle, most = greater(mean.cpu_percent, use->busy);
    for (size_t i = 0; i < groups->workers.count; i++) {
        const Worker *worker = &groups->workers.items[i];
        double share = sharing_share(&groups->sharing, worker->cpu_quota, worker->service_s);
        double work = share * worker->service_s / groups->sharing.service_s;
        nodes[i] =
            (NodeActivity){worker->vm, mean.served_rate * pool->workers * share,
                           lesser(most, use->idle + used * work * pool->cpus / worker->cpu_quota),
                           mean.runnable * pool->workers * work};
    }
}

void groups_report(const Groups *groups, NodeActivity *nodes, Slice *slice)
{
    if (groups->workers.count == 0 || (slice->each_node && !pooled(groups)))
        return;
    nodes[0] = mean_activity(groups, nodes);
    slice->node_count = slice->each_node ? groups->workers.count : 1;
    if (slice->each_node)
        report_each_of_pool(groups, nodes[0], nodes);
}

void groups_free(Groups *groups)
{
    backlogs_free(&groups->backlogs);
    array_free(&groups->workers);
    array_free(&groups->failed);
}
