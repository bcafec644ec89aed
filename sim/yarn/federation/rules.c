#include "sim/yarn/rules.h"

const Definition federation_rules[] = {
    {"The routers",
     "`uniform_random` picks evenly, `weighted_random` by weight, and `hash` by the queue's name. "
     "`priority` picks the largest weight. `load_based` picks the most free memory among the "
     "sub-clusters of weight 1. `locality` picks the job's `subcluster` if its weight is above 0, "
     "and otherwise at random by weight."},
    {"Rejection",
     "The router never learns that a scheduler has rejected a job, so it tries no other "
     "sub-cluster. The cluster's VMs are submitted again until one accepts them."},
    {"broadcast", "It asks in every sub-cluster, and withdraws the copies as containers arrive."},
    {"locality_multicast", "It splits a request among the sub-clusters whose AMRM weight is above "
                           "0. Each reports its free room only once the application has sent it "
                           "something, and until then counts for an even share."},
    {"The one-line form",
     "A line is `QUEUE;ROUTER WEIGHTS;AMRM WEIGHTS;ALPHA`, and each of its lists of weights must "
     "add up to 1. Its type is that of `yarn.federation.policy-manager`. That must be "
     "`PriorityBroadcastPolicyManager`, `WeightedHomePolicyManager`, or "
     "`WeightedLocalityPolicyManager`, which is taken if the property is not set."},
    {"Hadoop's JSON", "This is a `WeightedPolicyInfo`, with `routerPolicyWeights`, "
                      "`amrmPolicyWeights` and `headroomAlpha`. The weights may have any sum."},
    {"Sweeping weights", "Keys in `policies` amend what the files say, so a file's weights can be "
                         "swept. Those in a list of lines cannot."},
    {0},
};

const Definition federation_properties[] = {
    {"federation.policy-manager", "The policy of a queue that has none, if there is none for `*` "
                                  "either. The default is `UniformBroadcastPolicyManager`."},
    {"federation.policy-manager-params", "The weights of that policy, in Hadoop's JSON."},
    {"router.submit.retry", "How often the router tries another sub-cluster after the call has "
                            "failed. The default is `3`."},
    {0},
};

const Definition generator_properties[] = {
    {"class",
     "`UniformWeightedLocalityGlobalPolicy` sets every weight to 1. `LoadBasedGlobalPolicy` lowers "
     "the weights of busy sub-clusters, and sets alpha to 0. The default is `NoOpGlobalPolicy`."},
    {"interval", "The time until its first run, and between runs. The default is `1h`."},
    {"blacklist", "The sub-clusters to leave out of the weights, with commas between."},
    {"readonly", "It changes nothing. The default is `false`."},
    {"load-based.pending.minimum", "A sub-cluster's weight is 1 while at most so many applications "
                                   "wait to start there. The default is `100`."},
    {"load-based.pending.maximum",
     "With so many waiting, the weight is at its least. The default is `1000`."},
    {"load-based.weight.minimum", "That least weight. The default is `0`."},
    {"load-based.scaling", "How the weight falls in between, which may also be `QUADRATIC`, `LOG` "
                           "or `NONE`. The default is `LINEAR`."},
    {"load-based.edit.maximum", "How many sub-clusters may have their weights lowered, the busiest "
                                "first. The default is `3`."},
    {0},
};
