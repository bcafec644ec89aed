/* gsl_ran_gaussian_ziggurat() without a call, for the 97% of draws that its first
 * random number settles (Marsaglia and Tsang, 2000). The low 8 bits of that number pick a strip and
 * a sign, and the other 24 a place along the strip. */
#pragma once

#include "sim/core/random.h"

#include <gsl/gsl_randist.h>

enum { ZIGGURAT_STRIPS = 128 };

typedef struct {
    double steps[2 * ZIGGURAT_STRIPS];   /* from one place to the next, with the sign */
    int32_t inside[2 * ZIGGURAT_STRIPS]; /* the places below this are surely under the curve */
} Ziggurat;

void ziggurat_init(Ziggurat *ziggurat);

/* A standard normal variate. It and the stream are as GSL would leave them. */
static inline double ziggurat_draw(const Ziggurat *ziggurat, Stream *stream)
{
    Stream before = *stream;
    uint64_t bits = stream_bits(stream), strip = bits >> 32U & 0xFFU;
    int32_t place = (int32_t)(bits >> 40U);
    if (__builtin_expect(place < ziggurat->inside[strip], 1))
        return place * ziggurat->steps[strip];
    Stream again = before;
    double normal = gsl_ran_gaussian_ziggurat(STREAM_GSL(&again), 1);
    *stream = again;
    return normal;
}
