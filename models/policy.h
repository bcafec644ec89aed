/* A policy: an engine type with its settings, from a study's `policies` or from a model file. */
#pragma once

#include "base/formula.h"
#include "models/engine.h"

typedef struct {
    const EngineType *type;
    const void *settings; /* the engine's own */
    double epsilon;       /* NAN: the study's, if the engine explores */
    Time interval;        /* TIME_UNSET: the study's */
    const Input *training_file;
    const Formula *reward; /* NULL: the caller's */

    /* As written; `type` and `settings` follow from them. */
    const char *model, *file;
} Policy;

/* The keys that every policy has. */
extern const Setting policy_settings[];

/* `extra_types`, which may be NULL, lists engines of the caller's own and ends in NULL. */
bool policy_read(Reader *reader, const Node *map, const EngineType *const *extra_types,
                 Policy *policy);

/* Only the engine that `map` selects, directly or through its `file`. */
const EngineType *policy_read_type(Reader *reader, const Node *map,
                                   const EngineType *const *extra_types);

/* For watchdog_run(). */
static inline Time policy_timeout(const Policy *policy)
{
    return policy->type->timeout ? policy->type->timeout(policy->settings) : 0;
}

/* The size at which the policy wants the cluster to start. */
static inline int policy_initial_vms(const Policy *policy, int otherwise)
{
    int vms = policy->type->initial_vms ? policy->type->initial_vms(policy->settings) : INT_UNSET;
    return vms == INT_UNSET ? otherwise : vms;
}
