/* The fidelity of a world's cluster. */
#pragma once

#include "sim/run/world.h"

/* In a run of request fidelity. They take about an hour. */
#define MOST_REQUESTS 1e12

/* Replaces FIDELITY_AUTO by what suits the world's loads, and refuses a run with too many requests
 * to simulate. The phases must be known. */
bool fidelity_settle(Reader *reader, const Node *study, World *world);
