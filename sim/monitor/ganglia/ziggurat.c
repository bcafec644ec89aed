#include "sim/monitor/ganglia/ziggurat.h"

static unsigned long given_bits(void *state)
{
    return *(unsigned long *)state;
}

static double zero(void *state)
{
    return 0;
}

/* GSL keeps its tables private, so it is asked for the first place of each strip. A strip is under
 * the curve as far as the one above it reaches, less a margin for GSL's rounding. */
void ziggurat_init(Ziggurat *ziggurat)
{
    static const gsl_rng_type given = {"given", UINT32_MAX, .get = given_bits, .get_double = zero};
    for (unsigned strip = 0; strip < 2 * ZIGGURAT_STRIPS; strip++) {
        unsigned long bits = 1U << 8U | strip;
        double step = gsl_ran_gaussian_ziggurat(&(gsl_rng){&given, &bits}, 1);
        ziggurat->steps[strip] = step;
        ziggurat->inside[strip] =
            strip % ZIGGURAT_STRIPS ? (int32_t)(0x1p24 * ziggurat->steps[strip - 1] / step) - 2 : 0;
    }
}
