#include "sim/core/variates.h"

void variates_draw(Variates *variates, float batch[VARIATE_BATCH])
{
    variates_draw_paths[variates->path](variates, batch);
}

void variates_draw_bits(Variates *variates, uint32_t batch[VARIATE_BATCH])
{
    variates_draw_bits_paths[variates->path](variates, batch);
}

Variates variates_of(const Distribution *distribution, Seed seed)
{
    Variates variates = {vector_path(), .kind = distribution->kind};
    Stream stream = stream_of(seed);
    for (int word = 0; word < 4; word++)
        for (int lane = 0; lane < VARIATE_LANES; lane++)
            variates.state[word][lane] = (uint32_t)stream_bits(&stream);

    double sd = distribution->sd_s / distribution->mean_s;
    if (variates.kind == DISTRIBUTION_LOGNORMAL) {
        LogMoments moments = distribution_log_moments(&(Distribution){variates.kind, 1, sd});
        variates.location = (float)moments.mu;
        variates.scale = (float)moments.sigma;
    } else if (variates.kind == DISTRIBUTION_GAMMA) {
        variates.shape = (float)(1 / (sd * sd));
        variates.location = variates.shape + (variates.shape < 1 ? 2.0F / 3 : -1.0F / 3);
        variates.scale = variates.location / variates.shape;
    } else if (variates.kind == DISTRIBUTION_UNIFORM) {
        variates.location = (float)fmax(0, 1 - sqrt(3) * sd);
        variates.scale = 2 * (1 - variates.location);
    } else if (variates.kind == DISTRIBUTION_NORMAL) {
        variates.scale = (float)sd;
    }
    return variates;
}
