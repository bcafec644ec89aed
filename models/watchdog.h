/* Keeps code that hangs in a plug-in from stopping more than its own run.
 *
 * A thread cannot be stopped safely, since it may hold one of the C library's locks. So the work
 * goes on a thread of its own, which can be left behind. */
#pragma once

#include "base/error.h"
#include "base/units.h"

#include <stdatomic.h>

typedef struct Watchdog Watchdog;

typedef bool WatchedWork(void *context, Watchdog *watchdog, Error *error);

/* Returns what `work` does, unless one of its foreign calls outlasts `timeout` of real time, or
 * `cancel`. Then the work never goes on, and whatever that call can reach must stay allocated.
 * With a timeout of 0, this is a plain call with a NULL watchdog. */
bool watchdog_run(WatchedWork *work, void *context, Time timeout, const atomic_bool *cancel,
                  Error *error);

/* These go around each foreign call, and accept NULL. `name` is a literal, for the message. */
void watchdog_enter(Watchdog *watchdog, const char *name);
void watchdog_leave(Watchdog *watchdog);
