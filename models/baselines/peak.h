/* The greatest value within a sliding span of time. For the least, add negated values. */
#pragma once

#include "base/memory.h"
#include "base/units.h"

typedef struct {
    Time time;
    double value;
} TimedValue;

/* Empty when zeroed. */
typedef struct {
    ARRAY(TimedValue) samples; /* from `first` on: those that no later one has matched */
    size_t first;
} Peak;

/* Adds a value and returns the peak. One that is exactly `span` old is out. */
double peak_add(Peak *self, Time now, Time span, double value);

static inline void peak_free(Peak *self)
{
    array_free(&self->samples);
}
