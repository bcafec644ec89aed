#include "sim/cli/topics/limits.h"
#include "sim/yarn/federation/policy.h"
#include "sim/yarn/jobs/sls_file.h"
#include "sim/yarn/queues/properties.h"
#include "sim/yarn/settings.h"

const Limit yarn_limits[] = {
    {"Size of one of YARN's XML files", XML_MOST_BYTES, "bytes"},
    {"YARN queues", MOST_QUEUES},
    {"Levels of queues", MOST_QUEUE_DEPTH},
    {"Node labels", MOST_LABELS},
    {"Nodes of all kinds in a YARN cluster or sub-cluster", MOST_NODES},
    {"Sub-clusters of a federation", MOST_SUBCLUSTERS},
    {"Federation policies in a file", MOST_STORED_POLICIES},
    {"Jobs in a run", MOST_JOBS,
     .remark = "Arrivals without a `count` are counted by their mean gap. A job that is listed in "
               "the study takes about three times the memory of one from `arrivals`."},
    {"Containers in one task entry of an SLS job", MOST_CONTAINERS_OF_A_KIND},
    {"Different task sizes and priorities in an SLS job", SLS_MOST_SHAPES},
    {0},
};
