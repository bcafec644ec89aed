/* The one policy that sees the future. It is here, and not among the models, because it reads the
 * world itself.
 *
 * It chooses the size at which the run starts, and keeps that through training. It is a reference
 * and no bound: its plans know nothing of faults, restarts, flavours or YARN, and take a percentile
 * to be that of the service time plus that of an exponential wait. Under a budget, windows that are
 * equally dear are given up together or not at all, so some of the budget may stay unspent. */
#pragma once

#include "sim/run/world.h"

/* Only describes the policy. It cannot be started, as other engines are. */
extern const EngineType clairvoyant_engine;

/* run_perform() for a plan of this policy. */
bool clairvoyant_perform(const Plan *plan, const RunRequest *request, Outcome *outcome,
                         Error *error);
