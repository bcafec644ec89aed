/* Threads that perform runs. They neither know nor care whether their tasks come from this process
 * or from another machine. */
#pragma once

#include "sim/study/agenda.h"

/* Where tasks come from, and where their results go. Any thread may call either at any time. */
typedef struct {
    /* Gives up to `most` tasks, and returns how many; 0 means that there will be no more. */
    size_t (*take)(void *context, Task *tasks, size_t most);
    /* Takes over the parcel. */
    void (*deliver)(void *context, Parcel parcel);
    void *context;
    const atomic_bool *cancel; /* or NULL; a run that it cuts short is not delivered */
} Foreman;

/* Returns when no task is left. The calling thread is one of the `threads`. */
void crew_work(const Study *study, const Foreman *foreman, int threads);
