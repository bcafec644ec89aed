/* The one policy that sees the future. It is here, and not among the models, because it reads the
 * world itself. */
#pragma once

#include "sim/run/world.h"

extern const EngineType clairvoyant_engine;

/* The best sizes for a whole run, as stages of equal length. */
typedef struct {
    Time start, stage_length;
    size_t stage_count;
    int *vms;          /* that serve in each stage */
    Time *order_times; /* when each stage's VMs must be ordered; they never fall */
} Itinerary;

/* Exact: the greatest total over the counted steps, moving one VM at a time. */
Itinerary itinerary_for_scenario(const World *world);

/* By the steady state of each size, less what each addition costs in waiting and warming up. */
Itinerary itinerary_for_cluster(const World *world);
