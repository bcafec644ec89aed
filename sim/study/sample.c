#include "sim/study/sample.h"

#include "sim/core/random.h"
#include "sim/study/digests.h"

#include <gsl/gsl_qrng.h>

enum { MOST_DRAWS_PER_POINT = 64 };

const Setting sample_settings[] = {
    {"method", &setting_choice, offsetof(Sample, method), "sobol",
     .choices = (const char *const[]){"sobol", "random", NULL},
     .meaning = "A Sobol sequence covers the grid more evenly than random points do."},
    {"points", &setting_integer, offsetof(Sample, points), BETWEEN(1, AXIS_MOST_VALUES),
     .required = true, .meaning = "How many points to take."},
    {"seed", &setting_seed, offsetof(Sample, seed), "1",
     .meaning = "Chooses the random points. The study's own seed leaves them as they are."},
    {0},
};

size_t sample_draw(const Sample *sample, const Axis *axes, size_t axis_count, uint32_t *indices)
{
    gsl_qrng *sobol = gsl_qrng_alloc(gsl_qrng_sobol, (unsigned)axis_count);
    Stream stream = stream_of(seed_named(seed_of_replication(sample->seed, 0), "sample"));
    Digests taken = {0};
    size_t wanted = (size_t)sample->points, count = 0;
    /* GSL skips the sequence's first point, the origin, without which it is not balanced. */
    double place[SAMPLE_MOST_AXES] = {0};
    for (size_t draw = 0; count < wanted && draw < MOST_DRAWS_PER_POINT * wanted; draw++) {
        uint32_t *row = indices + count * axis_count;
        for (size_t i = 0; i < axis_count; i++) {
            double share = sample->method == SAMPLE_SOBOL ? place[i] : stream_uniform(&stream);
            row[i] = (uint32_t)(share * (double)axes[i].count);
        }
        count += digests_add(&taken, digest_of(row, axis_count * sizeof *row), NULL);
        gsl_qrng_get(sobol, place);
    }
    digests_free(&taken);
    gsl_qrng_free(sobol);
    return count;
}
