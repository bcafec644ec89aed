/* Every loop here has a fixed length and no branch or library call, so that it is vectorised. */
#include "sim/core/variates.h"

#include <string.h>

enum { GAMMA_SPARES = 64 };

VECTOR_INLINE float float_of(uint32_t bits)
{
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

VECTOR_INLINE uint32_t bits_of(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

VECTOR_INLINE uint32_t rotated(uint32_t bits, uint32_t count)
{
    return bits << count | bits >> (32 - count);
}

/* xoshiro128++ (Blackman and Vigna, 2021), with a generator in each lane. */
VECTOR_INLINE void fill_bits(Variates *restrict variates, uint32_t *restrict bits, int count)
{
    uint32_t(*state)[VARIATE_LANES] = variates->state;
    for (int row = 0; row < count; row += VARIATE_LANES) {
        for (int lane = 0; lane < VARIATE_LANES; lane++) {
            uint32_t a = state[0][lane], b = state[1][lane], c = state[2][lane], d = state[3][lane];
            bits[row + lane] = rotated(a + d, 7) + a;
            state[0][lane] = a ^ b ^ d;
            state[1][lane] = a ^ b ^ c;
            state[2][lane] = a ^ c ^ b << 9U;
            state[3][lane] = rotated(b ^ d, 11);
        }
    }
}

/* In (0, 1]. */
VECTOR_INLINE float uniform(uint32_t bits)
{
    return ((float)(int32_t)(bits >> 1U) + 0.5F) * 0x1p-31F;
}

/* Of a positive normal number: its exponent, and the series of 2 atanh for what is left. */
VECTOR_INLINE float logarithm(float x)
{
    int32_t exponent = (int32_t)(bits_of(x) - bits_of((float)M_SQRT1_2)) >> 23;
    float near_one = float_of(bits_of(x) - ((uint32_t)exponent << 23U));
    float s = (near_one - 1) / (near_one + 1), s2 = s * s;
    return (float)exponent * (float)M_LN2 +
           s * (2 + s2 * (2.0F / 3 + s2 * (2.0F / 5 + s2 * (2.0F / 7))));
}

/* For x up to 87: a power of two, and Taylor's series for what is left. */
VECTOR_INLINE float exponential(float x)
{
    const float rounder = 0x1.8p23F;
    x = x > -80 ? x : -80;
    float rounded = x * (float)M_LOG2E + rounder, r = x - (rounded - rounder) * (float)M_LN2;
    float series = 1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720));
    series = 1 + r * (1 + r * (1.0F / 2 + r * (1.0F / 6 + r * series)));
    return float_of(bits_of(series) + (bits_of(rounded) << 23U));
}

/* Box and Muller (1958). Half the angle lies within 45 degrees of 0, where the series are short,
 * and one more bit picks the side of the circle. */
VECTOR_INLINE void fill_normal(Variates *restrict variates, float *restrict values, int count)
{
    uint32_t bits[VARIATE_BATCH];
    int half = count / 2;
    fill_bits(variates, bits, count);
    for (int i = 0; i < half; i++) {
        float radius = sqrtf(-2 * logarithm(uniform(bits[i])));
        float a = (float)(int32_t)bits[half + i] * (float)(M_PI_4 * 0x1p-31), a2 = a * a;
        float sine = a * (1 - a2 * (1.0F / 6 - a2 * (1.0F / 120 - a2 * (1.0F / 5040))));
        float cosine =
            1 - a2 * (1.0F / 2 - a2 * (1.0F / 24 - a2 * (1.0F / 720 - a2 * (1.0F / 40320))));
        values[i] = radius * (2 * sine * cosine);
        values[half + i] =
            float_of(bits_of(radius * (1 - 2 * sine * sine)) ^ bits[half + i] << 31U);
    }
}

/* Marsaglia and Tsang (2000), for a shape of `location` + 1/3. A rejected candidate is 0. */
VECTOR_INLINE void propose_gamma(Variates *restrict variates, float *restrict values, int count)
{
    uint32_t bits[VARIATE_BATCH];
    fill_normal(variates, values, count);
    fill_bits(variates, bits, count);
    float d = variates->location, c = 1 / sqrtf(9 * d), scale = variates->scale;

    /* With a large shape almost none is rejected, and rounding would spoil the test. */
    float leeway = d > 3000 ? INFINITY : 0;
    for (int i = 0; i < count; i++) {
        float x = values[i], root = 1 + c * x;
        root = root > 1e-10F ? root : 1e-10F;
        float v = root * root * root, bound = x * x / 2 + d * (1 - v + logarithm(v)) + leeway;
        values[i] = logarithm(uniform(bits[i])) < bound ? v * scale : 0;
    }
}

VECTOR_INLINE void replace_rejected(Variates *restrict variates, float *restrict values)
{
    int rejected[VARIATE_BATCH], count = 0;
    for (int i = 0; i < VARIATE_BATCH; i++) {
        rejected[count] = i;
        count += bits_of(values[i]) == 0;
    }
    while (count > 0) {
        float spares[GAMMA_SPARES];
        propose_gamma(variates, spares, GAMMA_SPARES);
        for (int i = 0; i < GAMMA_SPARES && count > 0; i++) {
            values[rejected[count - 1]] = spares[i];
            count -= bits_of(spares[i]) != 0;
        }
    }
}

VECTOR_INLINE void fill_gamma(Variates *restrict variates, float *restrict values)
{
    propose_gamma(variates, values, VARIATE_BATCH);
    replace_rejected(variates, values);
    if (variates->shape >= 1)
        return;

    /* Those had a shape larger by 1, which a power of a uniform variate takes off again. */
    uint32_t bits[VARIATE_BATCH];
    fill_bits(variates, bits, VARIATE_BATCH);
    float power = 1 / variates->shape;
    for (int i = 0; i < VARIATE_BATCH; i++)
        values[i] *= exponential(logarithm(uniform(bits[i])) * power);
}

VECTOR_INLINE void draw(Variates *restrict variates, float *restrict values)
{
    uint32_t bits[VARIATE_BATCH];
    float location = variates->location, scale = variates->scale;
    switch (variates->kind) {
    case DISTRIBUTION_CONSTANT:
        for (int i = 0; i < VARIATE_BATCH; i++)
            values[i] = 1;
        break;
    case DISTRIBUTION_EXPONENTIAL:
        fill_bits(variates, bits, VARIATE_BATCH);
        for (int i = 0; i < VARIATE_BATCH; i++)
            values[i] = 0 - logarithm(uniform(bits[i]));
        break;
    case DISTRIBUTION_LOGNORMAL:
        fill_normal(variates, values, VARIATE_BATCH);
        for (int i = 0; i < VARIATE_BATCH; i++)
            values[i] = exponential(location + scale * values[i]);
        break;
    case DISTRIBUTION_GAMMA:
        fill_gamma(variates, values);
        break;
    case DISTRIBUTION_UNIFORM:
        fill_bits(variates, bits, VARIATE_BATCH);
        for (int i = 0; i < VARIATE_BATCH; i++)
            values[i] = location + scale * uniform(bits[i]);
        break;
    case DISTRIBUTION_NORMAL:
        fill_normal(variates, values, VARIATE_BATCH);
        for (int i = 0; i < VARIATE_BATCH; i++) {
            float value = 1 + scale * values[i];
            values[i] = value > 0 ? value : 0;
        }
        break;
    }
}

VECTOR_PATHS(draw, (Variates *restrict variates, float *restrict values), variates, values);
VECTOR_PATHS(fill_bits, (Variates *restrict variates, uint32_t *restrict bits), variates, bits,
             VARIATE_BATCH);

void variates_draw(Variates *variates, float batch[VARIATE_BATCH])
{
    draw_paths[variates->path](variates, batch);
}

void variates_draw_bits(Variates *variates, uint32_t batch[VARIATE_BATCH])
{
    fill_bits_paths[variates->path](variates, batch);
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
