#include "sim/run/fidelity.h"

#include "base/extremes.h"
#include "sim/run/replication.h"

/* Requests a second, up to which simulating them is cheap enough to be the default. */
enum { MOST_RATE_SIMULATED_UNASKED = 300 };

/* Bursts count by their mean, since it is the number of requests that costs time. */
static double usual_peak(const Load *load)
{
    return load ? load_peak(load) * load_mean_factor(load) : 0;
}

static double peak_rate(const World *world)
{
    return cluster_request_rate(world->cluster,
                                greater(usual_peak(world->load), usual_peak(world->train.load)));
}

/* Where the load changes very often it is only sampled, so that the answer comes at once. */
static double sampled_requests(const World *world, int samples)
{
    Time end = world_end(world), least_step = end / samples;
    size_t cursors[2] = {0};
    double requests = 0;
    for (Time from = 0, to = 0; from < end; from = to) {
        LoadPiece piece = world_load_at(world, from, cursors);
        bool own_load = world->train.load && from < world_evaluation_start(world);
        to = time_min(end, time_max(piece.until, from + least_step));
        requests += piece.demand.rate * to_seconds(to - from) *
                    load_mean_factor(own_load ? world->train.load : world->load);
    }
    return requests;
}

/* With stretches, on the busiest. */
static double expected_requests(const World *world)
{
    enum { MOST_SAMPLES = 1000003 }; /* a prime, so as not to keep step with a cycle */
    int count = world_stretch_count(world) ? world_stretch_count(world) : 1;
    double most = 0;
    for (int i = 0; i < count; i++) {
        World one = world_on_stretch(world, i);
        most = greater(most, sampled_requests(&one, MOST_SAMPLES / count));
    }
    return most * cluster_request_rate(world->cluster, 1); /* for each user, if those are counted */
}

static bool check_requests(Reader *reader, const Node *study, const World *world)
{
    if (peak_rate(world) * to_seconds(world_end(world)) <= MOST_REQUESTS)
        return true;
    double requests = expected_requests(world);
    return requests <= MOST_REQUESTS ||
           reader_fail(
               reader, node_blame(node_blame(study, "cluster"), "fidelity"),
               "a run would simulate %.3g requests, and the limit is 10^12; %sshorten the run",
               requests, load_is_users(world->load) ? "" : "set cluster.fidelity to fluid, or ");
}

bool fidelity_settle(Reader *reader, const Node *study, World *world)
{
    if (cluster_fidelity(world->cluster) == FIDELITY_AUTO) {
        bool cheap = peak_rate(world) <= MOST_RATE_SIMULATED_UNASKED;
        world->cluster = cluster_with_fidelity(reader->arena, world->cluster,
                                               cheap ? FIDELITY_REQUEST : FIDELITY_FLUID);
    }
    return cluster_fidelity(world->cluster) == FIDELITY_FLUID ||
           check_requests(reader, study, world);
}

const char *world_fidelity(const World *world)
{
    return world->kind == WORLD_CLUSTER ? fidelity_names[cluster_fidelity(world->cluster)] : NULL;
}
