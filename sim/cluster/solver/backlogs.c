#include "sim/cluster/solver/backlogs.h"

#include "base/extremes.h"

/* The last `count` requests of a group, whose sojourns are taken to run in a straight line to
 * `last_s`, or to be level if that is NAN. */
static inline RequestGroup tail_of(RequestGroup group, double count, double last_s)
{
    if (count <= 0 || group.count <= 0)
        return (RequestGroup){0};
    if (count >= group.count)
        return group;
    double per_request = 1 / group.count, mean_s = group.sojourn_sum_s * per_request;
    last_s = isnan(last_s) ? mean_s : lesser(last_s, 2 * mean_s);
    return (RequestGroup){count, count * (last_s + (mean_s - last_s) * count * per_request)};
}

/* Returns what the worker has served, oldest first, and holds the rest. */
static RequestGroup take_served(WorkerQueue *queue, bool open)
{
    RequestGroup old = queue->held, new = queue->admitted;
    if (old.count == 0 && queue->backlog == 0)
        return new;
    double each_s = open ? queue->worker.service_s / queue->worker.cpu_quota : NAN;
    RequestGroup old_left = tail_of(old, queue->backlog - new.count, old.count * each_s);
    RequestGroup new_left = tail_of(new, queue->backlog, queue->backlog * each_s);
    queue->held = (RequestGroup){old_left.count + new_left.count,
                                 old_left.sojourn_sum_s + new_left.sojourn_sum_s};
    return (RequestGroup){(old.count - old_left.count) + (new.count - new_left.count),
                          (old.sojourn_sum_s - old_left.sojourn_sum_s) +
                              (new.sojourn_sum_s - new_left.sojourn_sum_s)};
}

static RequestGroup drain(Departed *departed, double seconds)
{
    RequestGroup before = departed->draining;
    departed->draining =
        tail_of(before, floor(before.count - departed->draining_rate * seconds), NAN);
    if (departed->draining.count == 0)
        departed->draining_rate = 0;
    return (RequestGroup){before.count - departed->draining.count,
                          before.sojourn_sum_s - departed->draining.sojourn_sum_s};
}

void backlogs_record(Backlogs *backlogs, Slice *slice, NodeActivity *nodes)
{
    const ClusterModel *model = backlogs->model;
    double seconds = to_seconds(slice->to - slice->from), per_second = 1 / seconds;
    RequestGroup total = drain(&backlogs->departed, seconds);
    double backlog = slice->backlog + backlogs->departed.draining.count;
    for (size_t i = 0; i < backlogs->queues.count; i++) {
        WorkerQueue *queue = &backlogs->queues.items[i];
        const Worker *worker = &queue->worker;
        RequestGroup served = take_served(queue, model->clients.threads == 0);
        double worked_s = backlogs->timed ? queue->worked_s : served.count * worker->service_s;
        nodes[i] =
            (NodeActivity){worker->vm, served.count * per_second,
                           model_cpu_percent(model, worked_s * per_second / worker->cpu_quota),
                           served.sojourn_sum_s * per_second};
        total.count += queue->copies * served.count;
        total.sojourn_sum_s += queue->copies * served.sojourn_sum_s;
        backlog += queue->copies * queue->held.count;
    }
    slice->served = total.count;
    slice->dropped += backlogs->departed.lost;
    slice->backlog = backlog;
    slice->latency_sum_s = total.sojourn_sum_s + total.count * to_seconds(model->base_latency);
    backlogs->departed.lost = 0;
}

const WorkerQueue *backlogs_start_anew(Backlogs *backlogs)
{
    __typeof__(backlogs->queues) earlier = backlogs->queues;
    backlogs->queues = backlogs->earlier_queues;
    backlogs->earlier_queues = earlier;
    backlogs->queues.count = 0;
    return earlier.items;
}

void backlogs_set_workers(Backlogs *backlogs, const Worker *workers, size_t count)
{
    size_t old_count = backlogs->queues.count;
    const WorkerQueue *earlier = backlogs_start_anew(backlogs);
    for (size_t i = 0, old = 0; i < count; i++) {
        while (old < old_count && earlier[old].worker.vm < workers[i].vm)
            old++;
        bool known = old < old_count && earlier[old].worker.vm == workers[i].vm;
        array_push(&backlogs->queues, known ? earlier[old] : (WorkerQueue){.copies = 1});
        backlogs->queues.items[i].worker = workers[i];
    }
}

void backlogs_depart(Backlogs *backlogs, const Worker *worker, RequestGroup held, bool failed)
{
    Departed *departed = &backlogs->departed;
    if (held.count <= 0)
        return;
    if (failed) {
        departed->lost += held.count;
    } else {
        departed->draining.count += held.count;
        departed->draining.sojourn_sum_s += held.sojourn_sum_s;
        departed->draining_rate += worker->cpu_quota / worker->service_s;
    }
}

void backlogs_end_worker(Backlogs *backlogs, int vm, bool failed)
{
    for (size_t i = 0; i < backlogs->queues.count; i++) {
        const WorkerQueue *queue = &backlogs->queues.items[i];
        if (queue->worker.vm == vm)
            backlogs_depart(backlogs, &queue->worker, queue->held, failed);
    }
}

void backlogs_free(Backlogs *backlogs)
{
    array_free(&backlogs->queues);
    array_free(&backlogs->earlier_queues);
}
