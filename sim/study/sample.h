/* A few points of a large grid. */
#pragma once

#include "sim/study/axis.h"

enum { SAMPLE_MOST_AXES = 40 }; /* the dimensions of GSL's Sobol sequence */

typedef enum { SAMPLE_SOBOL, SAMPLE_RANDOM } SampleMethod;

typedef struct {
    SampleMethod method;
    int points;
    uint64_t seed;
} Sample;

extern const Setting sample_settings[];

/* Fills `indices` with a row for each point and a column for each axis, and returns the number of
 * rows. No two are equal, and a larger sample begins with a smaller one. The grid must have more
 * points than the sample; if it has only a few more, the sample may come out short. */
size_t sample_draw(const Sample *sample, const Axis *axes, size_t axis_count, uint32_t *indices);
