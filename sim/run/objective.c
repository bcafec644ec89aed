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

typedef struct SizeKnowledge {
    double read_fraction;           /* at which the rest holds */
    double meets_up_to, fails_from; /* rates; both 0 if nothing is known */
} SizeKnowledge;

Sizer sizer_create(const ClusterSettings *cluster, const Objective *objective)
{
    ClusterFacts facts = cluster_facts(cluster);
    SizeKnowledge *sizes = NEW_ARRAY(SizeKnowledge, facts.max_vms - facts.min_vms + 1);
    return (Sizer){cluster, objective, facts.min_vms, facts.max_vms, sizes};
}

void sizer_free(Sizer *sizer)
{
    free(sizer->sizes);
}

static bool suffices(Sizer *sizer, int vms, Demand demand)
{
    SizeKnowledge *known = &sizer->sizes[vms - sizer->least];
    if (known->fails_from == 0 || known->read_fraction != demand.read_fraction)
        *known = (SizeKnowledge){demand.read_fraction, 0, INFINITY};
    if (demand.rate > known->meets_up_to && demand.rate < known->fails_from) {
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
    int vms = sizer->least;
    while (vms <= sizer->most && !suffices(sizer, vms, demand))
        vms++;
    return vms;
}
