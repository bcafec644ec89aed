/* What a decision engine is. A new one is a file that defines an EngineType, and a line in
 * registry.c; baselines/static.c is a short one.
 *
 * An engine knows observations, actions and rewards, and nothing of the simulator. It draws no
 * random numbers unless from its setup's seed: exploring is the caller's job. */
#pragma once

#include "base/settings.h"
#include "models/watchdog.h"

typedef enum {
    ACTION_NO_OP,
    ACTION_ADD,      /* amount: VMs */
    ACTION_REMOVE,   /* amount: VMs */
    ACTION_RESIZE,   /* amount: signed steps along the flavours */
    ACTION_SET_VMS,  /* amount: the size, masters included */
    ACTION_SET_CPUS, /* amount: thousandths of a CPU for each worker */
} ActionKind;

enum { ACTION_KINDS = ACTION_SET_CPUS + 1, MILLICPUS_PER_CPU = 1000 };

/* By ActionKind, ending in NULL. */
extern const char *const action_names[];

typedef struct {
    ActionKind kind;
    int amount;
} Action;

enum { ENGINE_MOST_ACTIONS = 256 };

static inline Action action_for_change(int vms)
{
    if (vms == 0)
        return (Action){ACTION_NO_OP};
    return vms > 0 ? (Action){ACTION_ADD, vms} : (Action){ACTION_REMOVE, -vms};
}

/* The amount as users write it, which for ACTION_SET_CPUS is in CPUs. */
static inline double action_value(Action action)
{
    return action.kind == ACTION_SET_CPUS ? (double)action.amount / MILLICPUS_PER_CPU
                                          : action.amount;
}

/* The amount that stands for such a value. CPUs are rounded to the nearest thousandth. */
static inline double action_amount(ActionKind kind, double value)
{
    return kind == ACTION_SET_CPUS ? round(value * MILLICPUS_PER_CPU) : value;
}

/* The change that an action asks of a cluster of `vms` VMs. */
static inline int action_change(Action action, int vms)
{
    if (action.kind == ACTION_SET_VMS)
        return action.amount - vms;
    /* Without a branch, since an engine that explores adds and removes at random. */
    return ((action.kind == ACTION_ADD) - (action.kind == ACTION_REMOVE)) * action.amount;
}

typedef enum { PHASE_TRAIN, PHASE_EVALUATE } Phase;

/* By Phase, ending in NULL. */
extern const char *const phase_names[];

typedef struct {
    const double *metrics; /* in the order of the metric list; those marked as used are finite */
    double time_s;
    Phase phase;
} Observation;

/* What an operator would know of the cluster and type into an autoscaler. Baselines take their
 * defaults from it; an engine that claims to learn must not look. Zeroed where nothing is known. */
typedef struct {
    int masters;        /* VMs that count in number_of_VMs and serve nothing */
    double idle_cpu;    /* percent, without load */
    double busiest_cpu; /* percent, at saturation */
    double lead_time_s; /* from ordering a VM to its serving */
    /* The most load that `vms` VMs can serve. */
    double (*capacity)(const void *context, int vms, double read_fraction);
    const void *context;
    /* If not NULL, busiest_cpu for a size within the bounds. It falls as a cluster grows. */
    double (*busiest_cpu_of)(const void *context, int vms);
    double warmup_s; /* from a VM's first serving until it is nearly at full speed */
    /* The requests that one worker can hold, waiting or being served: those that it holds at 70% of
     * its capacity, over 0.7. */
    double vm_concurrency;
} ClusterHints;

/* What each window should achieve, as in control.slo. A field is NAN where nothing is asked. */
typedef struct {
    double latency_ms; /* the most for the mean, or for the percentile */
    double percentile;
    double served; /* the least share of the load */
    double budget; /* the share of windows that may miss; told only if the engine `reads_budget` */
} SloSetup;

/* Valid for the life of the engine. */
typedef struct {
    const MetricList *metrics;
    int min_vms, max_vms;
    double interval_s;         /* between decisions */
    double evaluation_start_s; /* 0 without training */
    int64_t training_steps;    /* experiences before evaluation, if none waits for an action */
    uint64_t seed;             /* for this replication */
    int replication;
    ClusterHints hints;
    SloSetup slo;
    const atomic_bool *cancel; /* if not NULL, set when an engine should stop waiting */
    Watchdog *watchdog;        /* may be NULL; see EngineType.timeout */
} EngineSetup;

/* The CPU use at saturation of the nearest size that is within the bounds and has a worker. */
static inline double setup_busiest_cpu(const EngineSetup *setup, int vms)
{
    const ClusterHints *hints = &setup->hints;
    vms = (int)fmin(fmax(vms, fmax(setup->min_vms, hints->masters + 1)), setup->max_vms);
    return hints->busiest_cpu_of ? hints->busiest_cpu_of(hints->context, vms) : hints->busiest_cpu;
}

/* Work that a caller may ask for between steps. */
typedef enum {
    OPERATION_VALUE_ITERATION,
    OPERATION_CHAIN_SPLIT,
    OPERATION_RESET,
    OPERATION_ALLOW_SPLITTING,
} Operation;

/* Set to -1 and NULL before the engine fills in what applies to it. */
typedef struct {
    int64_t states;
    int64_t splits;
    const int64_t *splits_by_metric; /* in the order of the metric list */
} EngineSize;

typedef enum { EXPLAIN_TEXT, EXPLAIN_DOT } ExplainFormat;

/* Only `name`, `summary`, `settings`, `create`, `destroy`, `observe` and `suggest` are required.
 * A call that fails leaves the engine as it was, unless the engine itself is broken. */
typedef struct {
    const char *name;
    const char *summary;
    const Setting *settings;
    size_t settings_size;
    const char *interval; /* the period that it is meant to run at, such as "15s" */
    bool explores;        /* takes random actions in training, by the study's `train.epsilon` */
    bool runs_code;       /* starts a command or loads a library, so needs --allow-code */
    bool reads_budget;    /* is told control.slo.budget, so its runs serve that budget alone */

    /* Checks the settings together, and finds the metrics that they imply. `map` is as written. */
    bool (*prepare)(Reader *reader, const Node *map, void *settings);

    /* False if something outside the run's key can change the engine's decisions. */
    bool (*repeatable)(const void *settings);

    /* For an engine that reads files for itself: fails unless they have the bytes that its key
     * names. Two calls give the same `stamp` only if none was written to in between. */
    bool (*check_files)(const void *settings, Digest *stamp, Error *error);

    /* For an engine that calls foreign code: the real time that one such call may take. */
    Time (*timeout)(const void *settings);

    /* The size that the cluster should have from the start, or INT_UNSET. */
    int (*initial_vms)(const void *settings);

    /* `settings` outlives the engine and is shared between threads. */
    void *(*create)(const void *settings, const EngineSetup *setup, Error *error);
    void (*destroy)(void *engine);

    /* Makes an observation the current one, and learns nothing. Always precedes the calls below. */
    bool (*observe)(void *engine, const Observation *observation, Error *error);

    /* Learns what followed an action in the current observation; then `after` is current. Without
     * this function the engine is given observe() instead. */
    bool (*learn)(void *engine, Action action, double reward, const Observation *after,
                  Error *error);

    /* May be called any number of times between observations, with the same answer. */
    bool (*suggest)(void *engine, Action *action, Error *error);

    /* Lists the actions that are legal now, at most ENGINE_MOST_ACTIONS, and returns how many. */
    int (*legal)(void *engine, Action *actions);

    /* When the engine must next decide, if that may be before its interval is over. It is also
     * asked once before the first observation. */
    double (*next_decision_s)(const void *engine);

    /* `tolerance` is value iteration's. */
    bool (*operate)(void *engine, Operation operation, double tolerance, Error *error);

    /* Called once after the last observation of a run. */
    bool (*finish)(void *engine, Error *error);

    void (*measure)(const void *engine, EngineSize *size);
    void (*explain)(const void *engine, ExplainFormat format, Text *explanation);
} EngineType;

/* The built-in engines, ending in NULL. */
extern const EngineType *const engine_types[];
