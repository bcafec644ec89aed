#include "sim/run/clairvoyant/plan_cache.h"

typedef struct CachedPlan {
    PlanTerms terms;
    ClusterPlan plan;
} CachedPlan;

void plan_cache_init(PlanCache *cache)
{
    *cache = (PlanCache){0};
    pthread_mutex_init(&cache->lock, NULL);
}

void plan_cache_free(PlanCache *cache)
{
    for (size_t i = 0; i < cache->plans.count; i++)
        array_free(&cache->plans.items[i].plan.sizes);
    array_free(&cache->plans);
    pthread_mutex_destroy(&cache->lock);
}

static ClusterPlan find_or_make(PlanCache *cache, const World *world, PlanTerms terms,
                                ValueTable *table, const atomic_bool *cancel)
{
    for (size_t i = 0; i < cache->plans.count; i++) {
        const CachedPlan *known = &cache->plans.items[i];
        if (known->terms.speed == terms.speed && known->terms.miss_price == terms.miss_price)
            return known->plan;
    }
    ClusterPlan plan = world->kind == WORLD_SCENARIO ? (ClusterPlan){plan_scenario(world)}
                                                     : plan_cluster(world, terms, table, cancel);
    if (plan.sizes.count > 0)
        array_push(&cache->plans, (CachedPlan){terms, plan});
    return plan;
}

ClusterPlan plan_cache_get(PlanCache *cache, const World *world, PlanTerms terms, ValueTable *table,
                           const atomic_bool *cancel)
{
    pthread_mutex_lock(&cache->lock);
    ClusterPlan plan = find_or_make(cache, world, terms, table, cancel);
    pthread_mutex_unlock(&cache->lock);
    return plan;
}
