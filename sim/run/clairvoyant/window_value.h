/* What the scorer can be expected to give for a window. */
#pragma once

#include "sim/cluster/model/transient.h"
#include "sim/run/metrics/metrics.h"
#include "sim/run/world.h"

/* Totals over a window, or a part of one. Empty when zeroed. */
typedef struct {
    double seconds;
    double offered, offered_reads;
    double serving_s, booting_s, leaving_s; /* VM-seconds; a VM that leaves also serves */
    Served served;
} Window;

void window_add(Window *sum, const Window *more);

/* Adds a span in which `pending` more VMs wait to join, or so many fewer to leave. */
void window_serve(Window *window, TransientModel *model, Transient *state, int pending,
                  Demand demand, double seconds);

/* The latency is taken at so many points of its distribution, a quarter of a standard deviation
 * apart. */
enum { LATENCY_POINTS = 33 };

/* What a plan is made for. */
typedef struct {
    double miss_price; /* in VMs. If it is not 0, VMs and misses take the place of the reward */
    double speed;      /* by which the VMs' is multiplied, to allow for the formulas' error */
} PlanTerms;

typedef struct {
    const World *world;
    double miss_price;
    double service_tail, wait_tail; /* the percentile of each over its mean */
    ClusterFacts facts;
    Evaluator *reward;
    Monitor truth;
    bool reads_latency; /* the value does */
    double weights[LATENCY_POINTS];
    double metrics[CLUSTER_MOST_METRICS];
} WindowValuer;

void window_valuer_init(WindowValuer *valuer, const World *world, double miss_price);
void window_valuer_free(WindowValuer *valuer);

/* That a whole window like it misses the objective. */
double window_miss_chance(const WindowValuer *valuer, const Window *window);

/* window_value() where VMs and misses take the place of the reward. */
static inline double window_value_at_price(double miss_price, double vm_seconds, double seconds,
                                           double miss_chance)
{
    return -vm_seconds - seconds * (miss_price * miss_chance);
}

/* All that the clairvoyant strives for: the mean of the reward over the chance in the window's
 * latency, times its seconds. A part of a window counts as its share of a whole one like it. */
double window_value(WindowValuer *valuer, const Window *window);
