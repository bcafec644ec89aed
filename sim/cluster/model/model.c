#include "sim/cluster/model/model.h"

#include "base/extremes.h"
#include "sim/cluster/model/pool.h"
#include "sim/cluster/model/queueing.h"

#include <gsl/gsl_cdf.h>

/* Straight lines through the measured points, and level beyond them. */
static double write_speed(const WriteCost *cost, double write_fraction)
{
    double light = cost->speed_at_10_percent, heavy = cost->speed_at_30_percent;
    if (write_fraction <= 0.1)
        return 1 + (light - 1) * write_fraction / 0.1;
    return light + (heavy - light) * lesser(1, (write_fraction - 0.1) / 0.2);
}

double model_service_s(const ClusterModel *model, int nodes, double read_fraction)
{
    return model->service.mean_s * pow(nodes, model->contention) /
           write_speed(&model->writes, 1 - read_fraction);
}

double model_variability(const ClusterModel *model)
{
    double variation = model->service.sd_s / model->service.mean_s;
    return variation * variation;
}

static double lognormal_factor(double spread, double deviations)
{
    return exp(spread * (deviations - spread / 2));
}

double model_speed(const ClusterModel *model, double deviations)
{
    return lognormal_factor(model->speed_spread, deviations);
}

static int by_vm(const void *vm, const void *worker)
{
    return *(const int *)vm - ((const Worker *)worker)->vm;
}

const Worker *worker_numbered(const Worker *workers, size_t count, int vm)
{
    return count ? bsearch(&vm, workers, count, sizeof *workers, by_vm) : NULL;
}

Station model_station(const ClusterModel *model, const Worker *worker, int workers)
{
    return (Station){worker->cpus,
                     worker->service_s,
                     model_variability(model),
                     worker->cpus - worker->cpu_quota,
                     model->routing,
                     workers};
}

/* Nodes in groups of those that are alike. */
typedef struct {
    LoopStation groups[CHAR_BIT * sizeof(int) + 1];
    size_t count;
    double rate; /* at which requests are sent */
    bool closed; /* if so, the groups have their waits */
} Sample;

/* The slowest nodes matter most, so they are taken singly, and the others in ever larger groups. A
 * node of average speed has the hottest key. The other keys load the nodes as unevenly as a wider
 * spread of speeds would. */
static void sample_nodes(const ClusterModel *model, Station average, Sample *sample)
{
    int nodes = average.workers;
    KeySkew skew = model->routing == ROUTING_RANDOM ? model->skew : (KeySkew){0};
    double share = (1 - skew.hottest) / nodes;
    double spread = hypot(model->speed_spread, sqrt(log1p((nodes - 1) * skew.scatter)));

    sample->count = 0;
    if (skew.hottest > 0) {
        sample->groups[sample->count++] = (LoopStation){average, 1, share + skew.hottest};
        nodes--;
    }
    for (int slower = 0, size = spread > 0 ? 1 : nodes; slower < nodes;
         slower += size, size = slower) {
        if (size > nodes - slower)
            size = nodes - slower;
        /* Blom's (1958) estimate of where a normal variate of this rank lies. */
        double deviations = gsl_cdf_ugaussian_Pinv((slower + size / 2.0 + 0.125) / (nodes + 0.25));
        LoopStation *group = &sample->groups[sample->count++];
        *group = (LoopStation){average, size, share};
        group->station.service_s /= lognormal_factor(spread, deviations);
    }
}

static void pool_nodes(const ClusterModel *model, Sample *sample)
{
    Station first = sample->groups[0].station;
    Pool pool = {first.routing};
    for (const LoopStation *node = sample->groups; node < sample->groups + sample->count; node++)
        pool_add(&pool, (int)node->copies, station_cpus(&first), node->station.service_s);
    Sharing sharing = pool_sharing(&pool, sample->rate);
    Worker average = pool_average_worker(&pool, &sharing);
    sample->groups[0] =
        (LoopStation){model_station(model, &average, pool.workers), pool.workers, average.share};
    sample->count = 1;
}

static void close_loop(Sample *sample, double threads, double delay_s, double most_rate)
{
    ClosedLoop loop = {sample->groups, sample->count, threads, delay_s};
    closed_loop_prepare(&loop);
    sample->rate = lesser(most_rate, loop.capacity);
    closed_loop_solve(&loop, sample->rate);
}

/* Users are the threads of a closed loop that always has more to send. */
static void settle(const ClusterModel *model, int nodes, double cpus, Demand demand, Sample *sample)
{
    Worker average = {.cpus = (int)ceil(cpus),
                      .cpu_quota = cpus,
                      .service_s = model_service_s(model, nodes, demand.read_fraction)};
    sample_nodes(model, model_station(model, &average, nodes), sample);

    const Clients *clients = &model->clients;
    double threads = clients->threads, delay_s = to_seconds(model->base_latency);
    sample->rate = lesser(demand.rate, 1e18);
    if (clients->users) {
        threads = lesser(demand.rate, 1e9);
        delay_s += clients->think.mean_s;
        sample->rate = threads / (delay_s + average.service_s);
    }
    if (routing_pools(model->routing))
        pool_nodes(model, sample);
    sample->closed = threads > 0;
    if (sample->closed)
        close_loop(sample, threads, delay_s, clients->users ? INFINITY : sample->rate);
}

/* Its count is the share of the sent requests that the group admits. */
static Sojourns sojourns_at(const ClusterModel *model, const Sample *sample,
                            const LoopStation *node, double *wait_s)
{
    const Station *station = &node->station;
    double share = node->copies * node->share;
    *wait_s = node->wait_s;
    if (sample->closed)
        return loop_station_sojourns(node, share);
    double load = sample->rate * node->share * station->service_s / station_cpus(station);
    Wait wait = station_wait(station, load, to_seconds(model->clients.timeout));
    *wait_s = wait.mean_s;
    share *= load > 1e3 ? 1 / load : 1 - wait.drop_share;
    Sojourns sojourns = {share, 0, wait.chance, wait.mean_s, station->service_s + wait.slowed_s};
    return sojourns_steadied(sojourns, load > 1 ? 1 : wait.fixed_share);
}

SteadyState model_predict(const ClusterModel *model, int nodes, double cpus, Demand demand)
{
    if (nodes < 1)
        return (SteadyState){.cpu_percent = model->cpu_use.idle};
    Sample sample;
    settle(model, nodes, cpus, demand, &sample);
    double rate = sample.rate, admitted = 0, sojourn_s = 0, work_s = 0;
    for (const LoopStation *node = sample.groups; node < sample.groups + sample.count; node++) {
        double wait_s = 0;
        Sojourns sojourns = sojourns_at(model, &sample, node, &wait_s);
        admitted += sojourns.count;
        sojourn_s += sojourns.count * (sojourns.service_s + wait_s);
        work_s += sojourns.count * node->station.service_s / cpus;
    }
    return (SteadyState){rate * admitted, to_seconds(model->base_latency) + sojourn_s / admitted,
                         model_cpu_percent(model, rate * work_s / nodes), rate * sojourn_s / nodes};
}

double model_late_share(const ClusterModel *model, int nodes, double cpus, Demand demand,
                        double bound_s)
{
    if (nodes < 1)
        return 1;
    Sample sample;
    settle(model, nodes, cpus, demand, &sample);
    ServiceShape shape = service_shape(&model->service);
    double in_time = 0, wait_s = 0;
    for (const LoopStation *node = sample.groups; node < sample.groups + sample.count; node++) {
        Sojourns sojourns = sojourns_at(model, &sample, node, &wait_s), sum = {0};
        sojourns_add(&sum, &sojourns);
        if (sum.count > 0)
            in_time += sum.count -
                       sojourns_beyond(&sum, &shape, bound_s - to_seconds(model->base_latency));
    }
    double sent = model->clients.users || demand.rate == 0 ? 1 : sample.rate / demand.rate;
    return greater(0, 1 - sent * in_time);
}
