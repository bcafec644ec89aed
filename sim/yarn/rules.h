/* Hadoop's properties and files as they are read here, in words for `tirasim describe hadoop`.
 * A test sets each property to the default that it states. */
#pragma once

#include "base/definition.h"

/* queues/rules.c */
extern const Definition queue_properties[], scheduler_properties[], yarn_properties[],
    preemption_properties[], submission_rules[];

/* federation/rules.c */
extern const Definition federation_rules[], federation_properties[], generator_properties[];

/* jobs/rules.c */
extern const Definition training_rules[], outcome_rules[], sls_keys[], sls_properties[];

/* federation/policy.c: the class of the i-th policy manager, and its two parts. NULL past the last.
 */
const char *policy_manager_at(int i, const char **router, const char **amrm);
