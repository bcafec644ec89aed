/* Tiramola's sinusoid, which starts at its trough, as steps that each hold its exact mean. */
#pragma once

#include "base/settings.h"

typedef struct {
    double mean, amplitude; /* operations per second */
    Time period, phase, step;
} Sine;

/* A Sine. Its period is 0 when it is absent. */
extern const SettingType setting_sine;

Time sine_default_step(Time period);

/* The mean rate between two times. */
double sine_mean(const Sine *sine, Time from, Time to);

/* The highest rate between two times. `to` may be TIME_NEVER. */
double sine_peak(const Sine *sine, Time from, Time to);
