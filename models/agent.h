/* A running engine. Callers go through these functions, which stand in for whatever an EngineType
 * leaves out. */
#pragma once

#include "models/policy.h"

typedef struct {
    const EngineType *type;
    void *engine;
} Agent;

static inline bool agent_start(Agent *agent, const Policy *policy, const EngineSetup *setup,
                               Error *error)
{
    *agent = (Agent){policy->type, policy->type->create(policy->settings, setup, error)};
    return agent->engine != NULL;
}

/* Safe on a zeroed agent, and after a failed start. */
static inline void agent_stop(Agent *agent)
{
    if (agent->engine)
        agent->type->destroy(agent->engine);
    agent->engine = NULL;
}

static inline bool agent_observe(Agent *agent, const Observation *observation, Error *error)
{
    return agent->type->observe(agent->engine, observation, error);
}

static inline bool agent_learn(Agent *agent, Action action, double reward, const Observation *after,
                               Error *error)
{
    return agent->type->learn ? agent->type->learn(agent->engine, action, reward, after, error)
                              : agent_observe(agent, after, error);
}

static inline bool agent_suggest(Agent *agent, Action *action, Error *error)
{
    return agent->type->suggest(agent->engine, action, error);
}

static inline int agent_legal(Agent *agent, Action actions[ENGINE_MOST_ACTIONS])
{
    return agent->type->legal ? agent->type->legal(agent->engine, actions) : 0;
}

static inline double agent_next_decision_s(const Agent *agent)
{
    return agent->type->next_decision_s ? agent->type->next_decision_s(agent->engine) : INFINITY;
}

static inline bool agent_operate(Agent *agent, Operation operation, double tolerance, Error *error)
{
    return agent->type->operate ? agent->type->operate(agent->engine, operation, tolerance, error)
                                : fail(error, "%s has no such operation", agent->type->name);
}

static inline bool agent_finish(Agent *agent, Error *error)
{
    return !agent->type->finish || agent->type->finish(agent->engine, error);
}

static inline EngineSize agent_measure(const Agent *agent)
{
    EngineSize size = {.states = -1, .splits = -1};
    if (agent->type->measure)
        agent->type->measure(agent->engine, &size);
    return size;
}

/* Adds nothing if the engine has nothing to show. */
static inline void agent_explain(const Agent *agent, ExplainFormat format, Text *explanation)
{
    if (agent->type->explain)
        agent->type->explain(agent->engine, format, explanation);
}
