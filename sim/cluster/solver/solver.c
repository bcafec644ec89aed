#include "sim/cluster/solver/solver.h"

#include "base/extremes.h"
#include "sim/cluster/model/pool.h"

/* The quickest first. For request fidelity, the first works out a request's fate when it arrives.
 * That needs random routing and whole CPUs, and rules out users, restarts and scaling to zero. It
 * estimates what a crash loses, which can move totals by several percent if requests take seconds
 * and workers crash every few minutes. The second follows each request by events. */
static const struct {
    Fidelity fidelity;
    const SolverType *type;
} solvers[] = {
    {FIDELITY_FLUID, &fluid_solver},
    {FIDELITY_REQUEST, &handover_solver},
    {FIDELITY_REQUEST, &event_solver},
};

const SolverType *solver_for(const ClusterModel *model, Fidelity fidelity, const char **setting)
{
    for (size_t i = 0; i < COUNT_OF(solvers); i++) {
        const SolverType *type = solvers[i].type;
        if (solvers[i].fidelity != (fidelity == FIDELITY_AUTO ? FIDELITY_FLUID : fidelity))
            continue;
        *setting = type->unsupported ? type->unsupported(model) : NULL;
        if (!*setting)
            return type;
    }
    return NULL;
}

void solver_shorten_slice(Slice *slice, double rate)
{
    enum { FEWEST_REQUESTS = 200 };
    double seconds = rate > 0
                         ? lesser(greater(10, FEWEST_REQUESTS / rate), MOST_SLICE_REQUESTS / rate)
                         : INFINITY;
    Time length = time_max(1, from_seconds(lesser(seconds, LONGEST_SLICE_S)));
    slice->to = time_min(slice->to, (slice->from / length + 1) * length);
}

double solver_capacity(ClosedLoop *loop, const ClusterModel *model, const Worker *workers,
                       size_t count)
{
    if (model->clients.threads == 0 || count == 0) {
        double capacity = 0;
        for (size_t i = 0; i < count; i++)
            capacity += workers[i].cpu_quota / workers[i].service_s;
        return capacity;
    }
    Worker average;
    int copies = 1, all = (int)count;
    if (routing_pools(model->routing)) {
        Pool pool;
        pool_of_workers(&pool, model->routing, workers, count);
        Sharing sharing = pool_sharing(&pool, INFINITY);
        average = pool_average_worker(&pool, &sharing);
        workers = &average;
        copies = all;
        count = 1;
    }
    if (count != loop->count) {
        free(loop->stations);
        *loop = (ClosedLoop){NEW_ARRAY(LoopStation, count), count, model->clients.threads,
                             to_seconds(model->base_latency)};
    }
    for (size_t i = 0; i < count; i++)
        loop->stations[i] =
            (LoopStation){model_station(model, &workers[i], all), copies,
                          model->routing == ROUTING_RANDOM ? workers[i].share : 1.0 / all};
    closed_loop_prepare(loop);
    return loop->capacity;
}

static void take_growth(double *total, double *reported)
{
    *total = greater(0, *total - *reported);
    *reported += *total;
}

void solver_take_new_latencies(Histogram *totals, Histogram *reported)
{
    take_growth(&totals->count, &reported->count);
    for (size_t i = 0; i < totals->bound_count; i++)
        take_growth(&totals->slower[i], &reported->slower[i]);
}
