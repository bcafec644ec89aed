/* The modelled cluster: its VMs, their life cycle, and how they serve requests.
 *
 * The cluster schedules its own life cycle on the run's event queue. It serves requests lazily, up
 * to the present, before each change and when asked, and reports each span as a Slice. Watchers
 * get nothing else, so watching cannot change a result. */
#pragma once

#include "base/settings.h"
#include "sim/core/events.h"
#include "sim/core/random.h"
#include "sim/core/traffic.h"

#include <stdatomic.h>

typedef struct ClusterSettings ClusterSettings;
typedef struct Cluster Cluster;

/* A study's `cluster` block over its profile, into a `const ClusterSettings *`. Declare it with the
 * default "{}". */
extern const SettingType setting_cluster;

/* How the model is solved. FIDELITY_AUTO leaves the choice to the load, and a running cluster takes
 * it as FIDELITY_FLUID. */
typedef enum { FIDELITY_AUTO, FIDELITY_FLUID, FIDELITY_REQUEST } Fidelity;

extern const char *const fidelity_names[];

Fidelity cluster_fidelity(const ClusterSettings *settings);
const ClusterSettings *cluster_with_fidelity(Arena *arena, const ClusterSettings *settings,
                                             Fidelity fidelity);

/* A copy for a load that is a number of users. Gives NULL if `block`, as written, rules that out.
 */
const ClusterSettings *cluster_for_users(Reader *reader, const Node *block,
                                         const ClusterSettings *settings);

/* The most requests a second that a demand of this rate, or of this many users, can send. */
double cluster_request_rate(const ClusterSettings *settings, double rate);

/* The profile's `monitor` block, or NULL. */
const Node *cluster_profile_monitor(const ClusterSettings *settings);

/* A study's `control` block laid over the profile's. NULL if neither has one. */
const Node *cluster_control_block(Arena *arena, const ClusterSettings *settings, const Node *study);

/* What the rest of a run needs to know of the settings. Counts of VMs include the masters. */
typedef struct {
    int initial_vms, min_vms, max_vms;
    int masters;
    Flavor flavor;         /* at the start */
    const Flavor *flavors; /* all that it can be resized to */
    int flavor_count;
    bool workers_differ; /* in speed, so that formulas must take them one by one */
    double busiest_cpu;  /* percent: a node's CPU use when the cluster is saturated */
    double idle_cpu;     /* percent, without load */
    double lead_time_s;  /* mean, from ordering one VM to its serving */
    double join_time_s;  /* mean; the part of that which VMs take one after another */
    double leave_time_s; /* mean; for which removed VMs go on serving, one after another */
    double restart_s;    /* mean; for which all stop when a worker begins or ceases to serve */
    double warmup_depth; /* the share of its speed that a new VM lacks, holding up the others */
    double warmup_s;     /* the time constant with which that wears off */
} ClusterFacts;

ClusterFacts cluster_facts(const ClusterSettings *settings);

/* The long-run behaviour of `vms` warm VMs of the initial flavour under a constant demand. Their
 * speeds are a typical sample. */
typedef struct {
    double served_rate; /* operations per second */
    double latency_s;   /* mean */
    double cpu_percent;
    double runnable; /* per node */
} SteadyState;

SteadyState cluster_steady_state(const ClusterSettings *settings, int vms, Demand demand);

/* One second of `state`, with this mean number of VMs serving. The slice points to `node`, which
 * this fills in. */
Slice cluster_steady_slice(const ClusterSettings *settings, double vms, Demand demand,
                           SteadyState state, NodeActivity *node);

/* A copy whose steady state allows for these keys. Otherwise it takes them to be uniform. */
const ClusterSettings *cluster_expecting_keys(Arena *arena, const ClusterSettings *settings,
                                              KeyPopularity keys);

/* The most operations per second that those VMs can serve. */
double cluster_steady_capacity(const ClusterSettings *settings, int vms, double read_fraction);

/* The mean, without load, at the initial size or with one worker. */
double cluster_idle_latency_s(const ClusterSettings *settings, double read_fraction);

/* The requests that a worker holds at this share of its capacity, at the middle of the range of
 * sizes. */
double cluster_steady_concurrency(const ClusterSettings *settings, double share);

/* Something that grants VMs, such as a YARN queue. It answers from later events, never from within
 * these calls, through cluster_grant() and cluster_revoke(). */
typedef struct {
    void *context;
    /* Sets how many VMs are wanted beyond those held, replacing the last such order. */
    void (*want)(void *context, int count, const Flavor *flavor);
    void (*release)(void *context, int64_t grant);
} VmSource;

typedef struct {
    Events *events;
    Seed seed;
    int initial_vms;       /* those granted at time 0 serve at once */
    Time evaluation_start; /* for times written "evaluate+10m" */
    VmSource source;       /* zeroed: every order is granted at once */
    void (*watch)(void *context, const Slice *slice);
    void *watcher;
    bool pools_nodes;          /* the watcher needs only the mean of the nodes */
    const atomic_bool *cancel; /* or NULL; once it is set, time passes without any service */

    /* If there are any, each slice counts the requests that are slower. Each bound costs time. */
    const double *latency_bounds_s; /* rising */
    size_t latency_bound_count;     /* up to MOST_LATENCY_BOUNDS */
} ClusterSetup;

Cluster *cluster_create(const ClusterSettings *settings, const ClusterSetup *setup);
void cluster_destroy(Cluster *cluster);

/* Each of these first serves up to the present. */
void cluster_advance(Cluster *cluster);
void cluster_set_keys(Cluster *cluster, KeyPopularity keys);

/* Does nothing at all if the demand is the present one, but for rounding. */
void cluster_offer(Cluster *cluster, Demand demand);

/* Adds or removes, counting from ClusterSize.vms, within the bounds. Replaces any queued order. */
void cluster_scale(Cluster *cluster, int change);

/* Moves all workers along the list of flavours. A step off the list does nothing, and gives false.
 */
bool cluster_resize(Cluster *cluster, int steps);

/* Gives every worker, present or to come, this many CPUs until the next resize. A VM from a source
 * stays within the whole CPUs of its grant. Gives false if nothing changes. */
bool cluster_set_cpus(Cluster *cluster, double cpus);

/* Gives the cluster one wanted VM. Returns true if it is a master, which is not to be preempted. */
bool cluster_grant(Cluster *cluster, int64_t grant);

/* Takes a VM away at once. The cluster does not release it, and orders it again. */
void cluster_revoke(Cluster *cluster, int64_t grant);

ClusterSize cluster_size(const Cluster *cluster);

/* The workers' flavour as it is, and as a source is asked for it. */
Flavor cluster_flavor(const Cluster *cluster);
Flavor cluster_listed_flavor(const Cluster *cluster);

/* The most operations per second that the VMs now serving could serve. */
double cluster_capacity(Cluster *cluster);

/* The mean CPU use of that many VMs when they are saturated, with the keys where they now lie. */
double cluster_busiest_cpu(const Cluster *cluster, int vms);

/* Whether no VM is booting, joining, leaving, restarting or being resized. Queued orders do not
 * count. */
bool cluster_settled(const Cluster *cluster);

/* Operations offered so far that have been neither served nor dropped. */
double cluster_backlog(const Cluster *cluster);

/* Why the solver could not go on, or NULL. From then on, time passes without any service. */
const char *cluster_failure(const Cluster *cluster);

/* The latencies of the requests served from now on are kept, in fixed memory, for the quantiles. */
void cluster_start_scoring(Cluster *cluster);

/* Seconds; NAN if nothing was served. */
double cluster_latency_quantile(const Cluster *cluster, double share);

/* The share of those requests that took longer. */
double cluster_slower_share(const Cluster *cluster, double latency_s);
