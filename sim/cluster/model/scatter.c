#include "sim/cluster/model/scatter.h"

#include "base/extremes.h"

/* A draw holds for one cell of time. The scatter is sized to be right over a monitor's reading. */
enum { CELL_S = 10, READING_S = 20 };

/* Draws are triangular with a variance of 1, so that they have this bound, the root of 6. */
#define LARGEST_DRAW 2.449489742783178

static double draw(Seed seed, int64_t cell)
{
    uint64_t bits = seed_numbered(seed, (uint64_t)cell).bits;
    return ((double)(uint32_t)bits - (double)(uint32_t)(bits >> 32U)) * 0x1p-32 * LARGEST_DRAW;
}

void scatter_start(Scatter *scatter, Time now)
{
    scatter->drawn_until = now;
    scatter->integral_s = 0;
}

static double mean_draw(Scatter *scatter, const Slice *slice)
{
    while (scatter->drawn_until < slice->to) {
        int64_t cell = scatter->drawn_until / (CELL_S * SECOND);
        Time end = time_min(slice->to, (cell + 1) * CELL_S * SECOND);
        scatter->integral_s += draw(scatter->seed, cell) * to_seconds(end - scatter->drawn_until);
        scatter->drawn_until = end;
    }
    return scatter->integral_s / to_seconds(slice->to - slice->from);
}

double scatter_count(const Scatter *scatter, double mean, Time now)
{
    Stream stream = stream_of(seed_numbered(scatter->seed, ~(uint64_t)now));
    return floor(mean + (scatter->model->scatter ? stream_uniform(&stream) : 0.5));
}

/* Relative, over a reading. */
typedef struct {
    double cpu, wait;
} NodeVariance;

/* The work of k requests has a relative variance of (1 + variability) / k. A node's idle share
 * takes that up, until it varies about as much as its mean. Waits vary with the idle time. */
static NodeVariance node_variance(const ClusterModel *model, double rate, double idle)
{
    double by_work = (1 + model_variability(model)) / (rate * READING_S * idle * idle);
    double by_wait = 2 * by_work * (1 - idle) * (1 - idle);
    return (NodeVariance){by_work / (1 + by_wait / 4), by_wait / (1 + by_wait)};
}

/* The effect of a draw of 1, relative to the room that a value has. Nodes are read at different
 * times, which averages away a third of the variance of a draw that they share. */
static double amplitude(double variance, size_t nodes)
{
    return lesser(sqrt(1.5 * variance / (double)nodes * READING_S / CELL_S), 1 / LARGEST_DRAW);
}

double scatter_wait_variance(const ClusterModel *model, int nodes, double rate, double capacity)
{
    if (!model->scatter || rate <= 0)
        return 0;
    double idle = greater(capacity - rate, 1e-9) / capacity;
    double effect = amplitude(node_variance(model, rate / nodes, idle).wait, nodes);
    return effect * effect * rate * CELL_S; /* the requests of a cell share one draw */
}

/* How far a node's CPU use can move either way: u (1 - u) of its range, at a utilisation u. */
static double cpu_room(const CpuUse *use, const NodeActivity *node)
{
    return (node->cpu_percent - use->idle) * (use->busy - node->cpu_percent);
}

/* Where there is a node for each worker, neighbours also move apart. That leaves their mean as it
 * is, but not that of a monitor's readings, which are cut off at 100%. */
void scatter_cpus(const CpuUse *use, CpuScatter scatter, NodeActivity *nodes, const Slice *slice)
{
    if (scatter.shared == 0 && scatter.apart == 0)
        return;
    size_t count = slice->node_count;
    double per_range = 1 / (use->busy - use->idle), shared = scatter.shared * per_range;
    double apart = count == slice->workers ? scatter.apart * per_range : 0;
    for (size_t i = 0; i + 1 < count; i += 2) {
        double first = cpu_room(use, &nodes[i]), second = cpu_room(use, &nodes[i + 1]);
        double gap = apart * lesser(first, second);
        nodes[i].cpu_percent += shared * first + gap;
        nodes[i + 1].cpu_percent += shared * second - gap;
    }
    if (count % 2)
        nodes[count - 1].cpu_percent += shared * cpu_room(use, &nodes[count - 1]);
}

CpuScatter scatter_add(Scatter *scatter, double random_wait_s, NodeActivity *activity,
                       const double *copies, Slice *slice)
{
    const ClusterModel *model = scatter->model;
    const CpuUse *use = &model->cpu_use;
    size_t count = slice->node_count, workers = slice->workers;
    double used = 0, room = 0, runnable = 0;
    for (size_t i = 0; i < count; i++) {
        used += copies[i] * (activity[i].cpu_percent - use->idle);
        room += copies[i] * cpu_room(use, &activity[i]);
        runnable += copies[i] * activity[i].runnable;
    }
    if (!model->scatter || room <= 0 || runnable <= 0)
        return (CpuScatter){0};

    double seconds = to_seconds(slice->to - slice->from);
    NodeVariance of = node_variance(model, slice->served / seconds / (double)workers,
                                    room / (used * (use->busy - use->idle)));
    double chance = mean_draw(scatter, slice);
    double growth =
        chance * amplitude(of.wait, workers) * lesser(1, random_wait_s / (runnable * seconds));
    for (size_t i = 0; i < count; i++)
        activity[i].runnable *= 1 + growth;
    slice->latency_sum_s += growth * runnable * seconds;
    slice->held_s += growth * runnable * seconds;
    double shared = chance * amplitude(of.cpu, workers);
    return (CpuScatter){shared, greater(0, lesser(sqrt(of.cpu), 0.9 - fabs(shared)))};
}
