#include "sim/yarn/rules.h"

const Definition queue_properties[] = {
    {"queues",
     "The names of its children, with commas between. A queue without children is a leaf."},
    {"capacity",
     "Its guarantee: a percentage of its parent's (`12.5`), a weight among the siblings that have "
     "weights (`2w`), or an absolute amount (`[memory=10Gi,vcores=4]`), which is scaled down if "
     "the cluster is too small. Shares are rounded as in Hadoop, so 70% of 10240 MiB is 7167. They "
     "are worked out again whenever a node joins or fails."},
    {"maximum-capacity",
     "The most that it may use, as a percentage or an absolute amount. The default is `100`."},
    {"user-limit-factor", "One user may hold this many times the guarantee, plus one container. -1 "
                          "lifts the limit. The default is `1`."},
    {"minimum-user-limit-percent", "The share of the queue below which no user's limit falls when "
                                   "several compete. The default is `100`."},
    {"user-settings.USER.weight", "Multiplies that user's limit. The default is `1`."},
    {"maximum-am-resource-percent",
     "The share of the queue that application masters may hold. The default is `0.1`."},
    {"maximum-applications", "The most applications, waiting or running, that it accepts. By "
                             "default it is the queue's share of the cluster's limit."},
    {"maximum-allocation",
     "The largest container that it grants, as in `memory-mb=4096,vcores=2`. By default it is its "
     "parent's. `maximum-allocation-mb` and `maximum-allocation-vcores` are read too."},
    {"ordering-policy", "The order in which it serves. A leaf takes `fifo`, which is the default, "
                        "or `fair`. A parent takes `utilization` or `priority-utilization`, under "
                        "which the borrower of lowest `priority` is also the first to give back."},
    {"ordering-policy.fair.enable-size-based-weight",
     "Under `fair`, gives larger applications a larger share. The default is `false`."},
    {"priority",
     "Its rank under a parent with `priority-utilization`, the highest first. The default is `0`."},
    {"state", "A queue that is `STOPPED`, or whose parent is, accepts no application. The default "
              "is `RUNNING`."},
    {"disable_preemption",
     "Spares its containers, and by default those of its children. The default is `false`."},
    {"allow-zero-capacity-sum",
     "Lets all its children have a capacity of 0. The default is `false`."},
    {"accessible-node-labels",
     "The labels that it may use, with commas between, or `*`. By default they are its parent's. "
     "Its shares of a label are `accessible-node-labels.LABEL.capacity` and `.maximum-capacity`. "
     "Labels count whatever `yarn.node-labels.enabled` says."},
    {"default-node-label-expression", "The label for a request that names none."},
    {"acl_submit_applications",
     "With `yarn.acl.enable`, a user must be in this ACL or in `acl_administer_queue`, of the leaf "
     "or of an ancestor. Both are `*` on root, so nobody is kept out until both are narrowed "
     "there. An ACL is a list of users with commas between, then a space and a list of groups. A "
     "single space means nobody."},
    {0},
};

const Definition scheduler_properties[] = {
    {"resource-calculator", "`DominantResourceCalculator` counts vcores as well as memory. The "
                            "default is `DefaultResourceCalculator`."},
    {"maximum-applications",
     "The most applications in all queues together. The default is `10000`."},
    {"global-queue-max-application", "If it is above 0, it is the limit of each leaf that sets no "
                                     "`maximum-applications`. The default is `-1`."},
    {"legacy-queue-mode.enabled",
     "If it is false, each resource may have its own kind of capacity, as in "
     "`[memory=50%,vcores=2w]`. The default is `true`."},
    {0},
};

const Definition yarn_properties[] = {
    {"scheduler.minimum-allocation-mb",
     "Requests are rounded up to a multiple of this. The default is `1024`."},
    {"scheduler.minimum-allocation-vcores", "The same for vcores. The default is `1`."},
    {"scheduler.maximum-allocation-mb", "The largest container. The default is `8192`."},
    {"scheduler.maximum-allocation-vcores", "The same for vcores. The default is `4`."},
    {"acl.enable", "Whether the queues' ACLs apply. The default is `false`."},
    {"cluster.max-application-priority",
     "A job's higher priority is lowered to this. The default is `0`."},
    {"resourcemanager.am.max-attempts", "The most attempts of an application. The default is `2`."},
    {"resourcemanager.rm.container-allocation.expiry-interval-ms",
     "An XLearning job that is still incomplete this long after its first container fails, without "
     "a retry. The default is `600000`."},
    {"resourcemanager.scheduler.class",
     "Any other scheduler is refused. The default is `CapacityScheduler`."},
    {"resourcemanager.scheduler.monitor.enable", "Turns preemption on. The default is `false`."},
    {"resourcemanager.scheduler.monitor.policies",
     "Preemption also needs the default to be in this list. The default is "
     "`ProportionalCapacityPreemptionPolicy`."},
    {0},
};

const Definition preemption_properties[] = {
    {"monitoring_interval", "The milliseconds between rounds. The default is `3000`."},
    {"max_ignored_over_capacity", "A leaf is spared unless it is more than this share above its "
                                  "guarantee. The default is `0.1`."},
    {"natural_termination_factor",
     "The share of a leaf's excess that one round marks. The default is `0.2`."},
    {"total_preemption_per_round",
     "The share of the cluster that one round may mark. The default is `0.1`."},
    {"max_wait_before_kill", "A container that is still marked after so many milliseconds is "
                             "killed. The default is `15000`."},
    {"observe_only", "Nothing is killed. The default is `false`."},
    {0},
};

const Definition submission_rules[] = {
    {"The call", "A submission fails at once if its master's size or label is invalid, or if an "
                 "ACL keeps its user out."},
    {"The scheduler",
     "It then rejects an application if the queue is unknown, stopped or not a leaf, or if the "
     "cluster, the queue or the user has reached its limit on applications."},
    {"An invalid size", "A request is invalid above the maximum allocation, which is at most what "
                        "the largest live node has of each resource. Rounding stops there too, so "
                        "on nodes of 5500 MiB a request for 5300 becomes 5500. A job fails on an "
                        "invalid request, whereas the cluster's VMs wait for a large enough node."},
    {"When it is judged", "A request is judged when it is made. One that was accepted goes on "
                          "waiting if the large nodes leave."},
    {"Reservations",
     "A container that passes the limits but fits on no node reserves one. It then counts both as "
     "used and as pending, and moves if another node has room first."},
    {"The cluster's VMs", "A VM asks for its `cpus` rounded up, and `set_cpus` stays within those. "
                          "The profile's master is never preempted."},
    {0},
};
