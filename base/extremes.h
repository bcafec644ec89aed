/* fmin() and fmax() must pass over NaN, which makes each a library call. These are one instruction,
 * and loops that use them can be vectorised. */
#pragma once

static inline double lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline double greater(double a, double b)
{
    return a > b ? a : b;
}
