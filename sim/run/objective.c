#include "sim/run/objective.h"

const Setting objective_settings[] = {
    {"latency", &setting_duration, offsetof(Objective, latency), ABOVE(0),
     .meaning = "The most that a window's mean latency may be. Without it, any will do."},
    {"served", &setting_number, offsetof(Objective, served), "0.99", BETWEEN(0, 1),
     .meaning = "The least share of a window's offered load that must be served."},
    {0},
};

bool objective_met(const Objective *objective, double offered, double served, double latency_s)
{
    const double rounding = 1e-9;
    bool too_slow = objective->latency != TIME_UNSET && latency_s > to_seconds(objective->latency);
    return !too_slow && served >= offered * (objective->served - rounding);
}

enum { MIX_STEPS = 1000 };

/* Rates. Both are 0 while nothing is known. */
typedef struct SizeKnowledge {
    double meets_up_to, fails_from;
} SizeKnowledge;

Sizer sizer_create(const ClusterSettings *cluster, const Objective *objective)
{
    ClusterFacts facts = cluster_facts(cluster);
    return (Sizer){cluster, objective, facts.min_vms, facts.max_vms,
                   NEW_ARRAY(SizeKnowledge *, MIX_STEPS + 1)};
}

void sizer_free(Sizer *sizer)
{
    for (int mix = 0; mix <= MIX_STEPS; mix++)
        free(sizer->by_mix[mix]);
    free(sizer->by_mix);
}

static bool suffices(const Sizer *sizer, int vms, Demand demand, SizeKnowledge *known)
{
    if (demand.rate > known->meets_up_to &&
        (known->fails_from == 0 || demand.rate < known->fails_from)) {
        SteadyState state = cluster_steady_state(sizer->cluster, vms, demand);
        bool met = objective_met(sizer->objective, demand.rate, state.served_rate, state.latency_s);
        *(met ? &known->meets_up_to : &known->fails_from) = demand.rate;
    }
    return demand.rate <= known->meets_up_to;
}

/* Contention makes each node slower in a larger cluster, so under a tight limit on latency a size
 * can fail where a smaller one does not. Hence the search from below. */
int sizer_needed_vms(Sizer *sizer, Demand demand)
{
    long mix = lrint(demand.read_fraction * MIX_STEPS);
    demand.read_fraction = (double)mix / MIX_STEPS;
    if (!sizer->by_mix[mix])
        sizer->by_mix[mix] = NEW_ARRAY(SizeKnowledge, sizer->most - sizer->least + 1);
    int vms = sizer->least;
    while (vms <= sizer->most &&
           !suffices(sizer, vms, demand, &sizer->by_mix[mix][vms - sizer->least]))
        vms++;
    return vms;
}
