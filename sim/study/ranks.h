/* A study on several MPI ranks. Rank 0 is an ordinary runner with a relay, and alone touches files.
 * Every other rank is an ordinary crew, whose foreman passes messages to that relay. */
#pragma once

#include "sim/study/runner.h"

/* On rank 0: the Relay. */
void ranks_relay(const Survey *survey, const Foreman *foreman, int threads);

/* On rank 0, last of all: lets the other ranks go, whether or not they were needed. */
void ranks_dismiss(void);

/* On every other rank: performs what rank 0 hands out, until dismissed. */
bool ranks_serve(Error *error);
