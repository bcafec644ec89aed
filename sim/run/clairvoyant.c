/* Follows an itinerary, which itinerary.c works out by dynamic programming. */
#include "sim/run/clairvoyant.h"

typedef struct {
    int vms_metric;
} ClairvoyantSettings;

typedef struct {
    Itinerary itinerary;
    int vms_metric;
    size_t ordered; /* stages whose orders are due */
    Time now;
    int change;
} Clairvoyant;

static const Setting no_settings[] = {{0}};

static bool prepare(Reader *reader, const Node *map, void *settings)
{
    return (((ClairvoyantSettings *)settings)->vms_metric =
                reader_metric(reader, map, "number_of_VMs")) >= 0;
}

static void *create(const void *settings, const EngineSetup *setup, Error *error)
{
    const World *world = ((const Plan *)setup->host)->world;
    Clairvoyant *self = NEW(Clairvoyant);
    self->vms_metric = ((const ClairvoyantSettings *)settings)->vms_metric;
    self->itinerary = world->kind == WORLD_SCENARIO ? itinerary_for_scenario(world)
                                                    : itinerary_for_cluster(world);
    return self;
}

static void destroy(void *engine)
{
    Clairvoyant *self = engine;
    free(self->itinerary.vms);
    free(self->itinerary.order_times);
    free(self);
}

/* Wants the largest size among the present stage and those whose VMs must be on their way. */
static bool observe(void *engine, const Observation *observation, Error *error)
{
    Clairvoyant *self = engine;
    const Itinerary *itinerary = &self->itinerary;
    self->now = from_seconds(observation->time_s);
    while (self->ordered < itinerary->stage_count &&
           itinerary->order_times[self->ordered] <= self->now)
        self->ordered++;
    int wanted = 0;
    for (size_t stage = time_max(0, self->now - itinerary->start) / itinerary->stage_length;
         stage < self->ordered; stage++)
        wanted = itinerary->vms[stage] > wanted ? itinerary->vms[stage] : wanted;
    self->change = wanted ? wanted - (int)observation->metrics[self->vms_metric] : 0;
    return true;
}

static bool suggest(void *engine, Action *action, Error *error)
{
    *action = action_for_change(((const Clairvoyant *)engine)->change);
    return true;
}

/* The next order, or the next stage, which may release VMs. */
static double next_decision_s(const void *engine)
{
    const Clairvoyant *self = engine;
    const Itinerary *itinerary = &self->itinerary;
    if (self->ordered == 0)
        return to_seconds(time_max(itinerary->order_times[0], MILLISECOND));
    Time since_start = self->now - itinerary->start;
    Time stages_begun = since_start < 0 ? 0 : since_start / itinerary->stage_length + 1;
    Time next = itinerary->start + stages_begun * itinerary->stage_length;
    if (self->ordered < itinerary->stage_count)
        next = time_min(next, itinerary->order_times[self->ordered]);
    return to_seconds(next);
}

const EngineType clairvoyant_engine = {
    .name = "clairvoyant",
    .summary = "Plans by dynamic programming over the known future. Exact in a scenario; on a "
               "cluster a reference, not a bound.",
    .settings = no_settings,
    .settings_size = sizeof(ClairvoyantSettings),
    .interval = "1h",
    .prepare = prepare,
    .create = create,
    .destroy = destroy,
    .observe = observe,
    .suggest = suggest,
    .next_decision_s = next_decision_s,
};
