/* Which program this is, and on what kind of machine it is running. */
#pragma once

#include "sim/results/parcel.h"
#include "sim/results/store.h"

Platform this_platform(void);

/* Its texts live in the arena. */
Build this_build(Arena *arena);
