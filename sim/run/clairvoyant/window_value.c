#include "sim/run/clairvoyant/window_value.h"

#include "base/extremes.h"
#include "sim/cluster/model/model.h"

/* For a reward that is no number, which would fail the run. Sums of it must keep some precision. */
static const double worst_reward = -1e12;

static const Metric latencies[] = {METRIC_LATENCY, METRIC_READ_LATENCY, METRIC_UPDATE_LATENCY};

void window_add(Window *sum, const Window *more)
{
    sum->seconds += more->seconds;
    sum->offered += more->offered;
    sum->offered_reads += more->offered_reads;
    sum->serving_s += more->serving_s;
    sum->booting_s += more->booting_s;
    sum->leaving_s += more->leaving_s;
    served_add(&sum->served, &more->served);
}

void window_serve(Window *window, TransientModel *model, Transient *state, int pending,
                  Demand demand, double seconds)
{
    window->seconds += seconds;
    window->offered += demand.rate * seconds;
    window->offered_reads += demand.rate * seconds * demand.read_fraction;
    window->serving_s += state->vms * seconds;
    *(pending > 0 ? &window->booting_s : &window->leaving_s) += abs(pending) * seconds;
    transient_serve(model, state, demand, pending > 0, seconds, &window->served);
}

/* In standard deviations. */
static double deviation_at(int point)
{
    return (point - (LATENCY_POINTS - 1) / 2.0) / 4;
}

void window_valuer_init(WindowValuer *valuer, const World *world, double miss_price)
{
    const Distribution *service = &cluster_model(world->cluster)->service;
    const bool *used = world->metrics.used;
    double share = slo_share(&world->control.slo);
    *valuer = (WindowValuer){
        .world = world,
        .miss_price = miss_price,
        .service_tail = distribution_quantile_s(service, share) / service->mean_s,
        .wait_tail = -log1p(-share),
        .facts = cluster_facts(world->cluster),
        .reward = evaluator_create(world->control.reward),
        .reads_latency = miss_price > 0 || used[METRIC_TAIL_LATENCY] || used[METRIC_SLO_MISSED],
    };
    monitor_init_exact(&valuer->truth, world->monitor, used + METRIC_OF_MONITOR);
    for (size_t i = 0; i < COUNT_OF(latencies); i++)
        valuer->reads_latency |= used[latencies[i]];
    double total = 0;
    for (int i = 0; i < LATENCY_POINTS; i++)
        total += valuer->weights[i] = exp(-deviation_at(i) * deviation_at(i) / 2);
    for (int i = 0; i < LATENCY_POINTS; i++)
        valuer->weights[i] /= total;
}

void window_valuer_free(WindowValuer *valuer)
{
    evaluator_destroy(valuer->reward);
    monitor_free(&valuer->truth);
}

/* The steady state that has the window's means. */
static SteadyState mean_state(const WindowValuer *valuer, const Window *window)
{
    const Served *served = &window->served;
    double base_s = to_seconds(cluster_model(valuer->world->cluster)->base_latency);
    double node_s = window->serving_s - valuer->facts.masters * window->seconds;
    return (SteadyState){
        .served_rate = served->served / window->seconds,
        .latency_s = ratio_or_zero(served->latency_sum_s, served->served),
        .cpu_percent = served->cpu_percent_s / window->seconds,
        .runnable = ratio_or_zero(served->latency_sum_s - served->served * base_s, node_s),
    };
}

static void find_metrics(WindowValuer *valuer, const Window *window)
{
    const World *world = valuer->world;
    Demand demand = {window->offered / window->seconds,
                     window->offered > 0 ? lesser(1, window->offered_reads / window->offered) : 1};
    Flavor flavor = valuer->facts.flavor;
    VmMetrics vms = {.serving = window->serving_s / window->seconds,
                     .booting = window->booting_s / window->seconds,
                     .cpus = flavor.cpus,
                     .ram_mb = flavor.ram_mb,
                     .storage_gb = flavor.storage_gb};
    vms.paid = vms.serving + vms.booting;
    vms.vms = vms.paid - window->leaving_s / window->seconds;
    NodeActivity node;
    Slice slice = cluster_steady_slice(world->cluster, vms.serving, demand,
                                       mean_state(valuer, window), &node);
    WindowTotals totals = {vms,
                           1,
                           valuer->facts.max_vms - vms.vms,
                           monitor_steady(&valuer->truth, &slice),
                           NAN,
                           &world->control.slo};
    metrics_assemble(&world->metrics, &totals, valuer->metrics);
}

/* A latency that the objective may bound, as a line in a factor on the mean latency. */
typedef struct {
    double fixed_s, scaled_s;
} LatencyLine;

static double served_share(const WindowValuer *valuer, const Window *window)
{
    bool users = cluster_model(valuer->world->cluster)->clients.users;
    if (users || window->offered <= 0)
        return window->offered <= 0 || window->served.served > 0;
    return window->served.served / window->offered;
}

/* The percentiles of service and of an exponential wait are added, which is exact for M/M/1. */
static LatencyLine tail_line(const WindowValuer *valuer, const Window *window)
{
    const Served *served = &window->served;
    if (served_share(valuer, window) < slo_share(&valuer->world->control.slo))
        return (LatencyLine){INFINITY, 0};
    if (served->served <= 0)
        return (LatencyLine){0, 0};
    double base_s = to_seconds(cluster_model(valuer->world->cluster)->base_latency);
    double service_s = served->service_sum_s / served->served, tail = valuer->wait_tail;
    return (LatencyLine){base_s * (1 - tail) + service_s * (valuer->service_tail - tail),
                         tail * served->latency_sum_s / served->served};
}

/* The greatest factor on the mean latency with which the window meets the objective. */
static double allowed_factor(const WindowValuer *valuer, const Window *window)
{
    const Slo *slo = &valuer->world->control.slo;
    LatencyLine line = {0, ratio_or_zero(window->served.latency_sum_s, window->served.served)};
    if (!isnan(slo->percentile))
        line = tail_line(valuer, window);
    if (!slo_met(slo, 1, served_share(valuer, window), line.fixed_s))
        return 0;
    if (slo->latency == TIME_NEVER || line.scaled_s <= 0)
        return INFINITY;
    return (to_seconds(slo->latency) - line.fixed_s) / line.scaled_s;
}

/* A lognormal factor on a window's latencies, by the mean and deviation of its logarithm. */
typedef struct {
    double mu, sigma;
} LatencyFactor;

/* The latency in hand is the mean over chance, but that of typical VMs. */
static LatencyFactor latency_factor(const WindowValuer *valuer, const Window *window)
{
    const double least_sigma = 1e-6, sum_s = window->served.latency_sum_s;
    if (sum_s <= 0)
        return (LatencyFactor){0, least_sigma};
    double share = lesser(1, window->seconds / to_seconds(valuer->world->control.interval));
    double by_chance = lesser(1, log1p(window->served.latency_variance * share / sum_s / sum_s));
    double lasting = lesser(1, window->served.latency_offset_s / sum_s);
    return (LatencyFactor){-by_chance / 2,
                           greater(least_sigma, sqrt(by_chance + lasting * lasting))};
}

/* The reward as a function of that factor. */
typedef struct {
    WindowValuer *valuer;
    double means[COUNT_OF(latencies)];
    LatencyLine tail;
    double allowed_factor;
    double factors[LATENCY_POINTS], rewards[LATENCY_POINTS];
} RewardCurve;

static double reward_now(WindowValuer *valuer)
{
    double reward = evaluate(valuer->reward, valuer->metrics);
    return isfinite(reward) ? reward : worst_reward;
}

static void evaluate_point(RewardCurve *curve, int point)
{
    double *metrics = curve->valuer->metrics, factor = curve->factors[point];
    for (size_t i = 0; i < COUNT_OF(latencies); i++)
        metrics[latencies[i]] = curve->means[i] * factor;
    metrics[METRIC_TAIL_LATENCY] = 1e3 * lesser(curve->tail.fixed_s + curve->tail.scaled_s * factor,
                                                curve->valuer->world->control.slo.longest_s);
    metrics[METRIC_SLO_MISSED] = factor > curve->allowed_factor;
    curve->rewards[point] = reward_now(curve->valuer);
}

/* Given the rewards at two points, finds those between, by halving where they are not on a line. */
static void fill_between(RewardCurve *curve, int low, int high)
{
    if (high - low < 2)
        return;
    const double *factors = curve->factors;
    double *rewards = curve->rewards, rise = rewards[high] - rewards[low];
    double slope = rise / (factors[high] - factors[low]);
    int middle = (low + high) / 2;
    evaluate_point(curve, middle);
    double on_line = rewards[low] + slope * (factors[middle] - factors[low]);
    if (fabs(rewards[middle] - on_line) > 1e-3 * fabs(rise)) {
        fill_between(curve, low, middle);
        fill_between(curve, middle, high);
        return;
    }
    for (int point = low + 1; point < high; point++)
        rewards[point] = rewards[low] + slope * (factors[point] - factors[low]);
}

static double mean_reward(WindowValuer *valuer, const Window *window)
{
    LatencyFactor factor = latency_factor(valuer, window);
    RewardCurve curve;
    curve.valuer = valuer;
    curve.tail = tail_line(valuer, window);
    curve.allowed_factor = allowed_factor(valuer, window);
    for (size_t i = 0; i < COUNT_OF(latencies); i++)
        curve.means[i] = valuer->metrics[latencies[i]];
    double step = exp(factor.sigma * (deviation_at(1) - deviation_at(0)));
    curve.factors[0] = exp(factor.mu + factor.sigma * deviation_at(0));
    for (int i = 1; i < LATENCY_POINTS; i++)
        curve.factors[i] = curve.factors[i - 1] * step;

    evaluate_point(&curve, 0);
    evaluate_point(&curve, LATENCY_POINTS - 1);
    fill_between(&curve, 0, LATENCY_POINTS - 1);
    double mean = 0;
    for (int i = 0; i < LATENCY_POINTS; i++)
        mean += valuer->weights[i] * curve.rewards[i];
    return mean;
}

double window_miss_chance(const WindowValuer *valuer, const Window *window)
{
    LatencyFactor factor = latency_factor(valuer, window);
    return erfc((log(allowed_factor(valuer, window)) - factor.mu) / factor.sigma * M_SQRT1_2) / 2;
}

double window_value(WindowValuer *valuer, const Window *window)
{
    if (valuer->miss_price > 0)
        return window_value_at_price(valuer->miss_price, window->serving_s + window->booting_s,
                                     window->seconds, window_miss_chance(valuer, window));
    find_metrics(valuer, window);
    return window->seconds *
           (valuer->reads_latency ? mean_reward(valuer, window) : reward_now(valuer));
}
