/* The plans that have been made for one world, which threads may share. */
#pragma once

#include "sim/run/clairvoyant/size_plan.h"

#include <pthread.h>

typedef struct {
    pthread_mutex_t lock;
    ARRAY(struct CachedPlan) plans;
} PlanCache;

void plan_cache_init(PlanCache *cache);
void plan_cache_free(PlanCache *cache);

/* Makes the plan unless it has it. Its sizes belong to the cache, and are empty if cancelled. */
ClusterPlan plan_cache_get(PlanCache *cache, const World *world, PlanTerms terms, ValueTable *table,
                           const atomic_bool *cancel);
