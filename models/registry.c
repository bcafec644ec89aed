#include "models/engine.h"

const char *const action_names[] = {"no_op", "add_VMs", "remove_VMs", "resize_VMs", NULL};
const char *const phase_names[] = {"train", "evaluate", NULL};

#include "lists.h"

#define DECLARE(name) extern const EngineType name##_engine;
#define LIST(name) &name##_engine,

ENGINES(DECLARE)

const EngineType *const engine_types[] = {ENGINES(LIST) NULL};
