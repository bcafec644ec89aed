/* What the two policies of EC2 Auto Scaling share: alarms, and the warm-up of new instances. */
#pragma once

#include "models/baselines/baseline.h"
#include "models/baselines/peak.h"

typedef struct {
    int high_periods, low_periods;
    Time warmup;
} AlarmSettings;

extern const Setting alarm_settings[];

/* Ready when zeroed. Free `fewest`. */
typedef struct {
    int64_t high_run, low_run; /* intervals in a row */
    Peak fewest;               /* serving, negated */
} Alarms;

typedef struct {
    int warm; /* workers that have served for the whole warm-up */
    bool scale_out, scale_in;
} AlarmState;

/* Call once an interval. Scaling in waits until no VM is on its way in, warming up or leaving. */
AlarmState alarms_update(Alarms *self, const AlarmSettings *settings, const Baseline *baseline,
                         bool high, bool low);
