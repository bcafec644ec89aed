#include "sim/load/variation.h"

#include <gsl/gsl_randist.h>

static const Setting noise_members[] = {
    {"sd", &setting_number, offsetof(Noise, sd), BETWEEN(0, 10), .required = true,
     .meaning = "The standard deviation of the factor, whose mean is 1."},
    {"correlation", &setting_duration, offsetof(Noise, correlation), AT_LEAST(0.001),
     .required = true,
     .meaning = "The time in which the autocorrelation of its logarithm falls to 1/e."},
    {0},
};

static const Setting burst_members[] = {
    {"every", &setting_duration, offsetof(Bursts, every), ABOVE(0), .required = true,
     .meaning = "The mean time from the start of one burst to the start of the next."},
    {"factor", &setting_factor_distribution, offsetof(Bursts, factor), .required = true,
     .meaning = "By which a burst multiplies the load. Where bursts overlap, the largest counts."},
    {"duration", &setting_distribution, offsetof(Bursts, duration), .required = true,
     .meaning = "How long a burst lasts."},
    {0},
};

static bool read_noise(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    return settings_read(reader, noise_members, node, field);
}

static double mean_overlap(const Bursts *bursts)
{
    return bursts->duration.mean_s / to_seconds(bursts->every);
}

static bool read_bursts(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    return settings_read(reader, burst_members, node, field) &&
           (mean_overlap(field) <= MOST_OVERLAP ||
            reader_fail(reader, node_blame(node, "duration"),
                        "the mean 'duration' is more than the limit of %d times 'every'",
                        MOST_OVERLAP));
}

static const SettingType setting_noise = {"group", sizeof(Noise), read_noise, KEYED_BY_READ,
                                          .members = noise_members};
static const SettingType setting_bursts = {"group", sizeof(Bursts), read_bursts, KEYED_BY_READ,
                                           .members = burst_members};

const Setting variation_settings[] = {
    {"noise", &setting_noise, offsetof(Variation, noise),
     .meaning = "A lognormal factor that wanders about 1, differently in each replication."},
    {"bursts", &setting_bursts, offsetof(Variation, bursts),
     .meaning = "Bursts that start at random times, which differ between replications."},
    {0},
};

/* How long the noise holds each value. */
static Time noise_step(const Noise *noise)
{
    return time_max(noise->correlation / 60, time_min(SECOND, noise->correlation / 4));
}

/* A burst that starts earlier than this before some time is as good as over by then. */
static Time longest_burst(const Bursts *bursts)
{
    return from_seconds(distribution_quantile_s(&bursts->duration, 1 - 1e-6));
}

double variation_mean(const Variation *variation)
{
    const Bursts *bursts = &variation->bursts;
    if (!bursts->every)
        return 1;
    double overlap = mean_overlap(bursts), calm = exp(-overlap);
    return calm + bursts->factor.mean_s * (bursts->factor.sd_s > 0 ? overlap : 1 - calm);
}

bool variation_check(const Variation *variation, Time length, Error *error)
{
    const Bursts *bursts = &variation->bursts;
    if (variation->noise.sd > 0 && length / noise_step(&variation->noise) > MOST_NOISE_STEPS)
        return fail(error,
                    "the noise would change more than the limit of %d times in a run; lengthen "
                    "its 'correlation'",
                    MOST_NOISE_STEPS);
    return !bursts->every || (length + longest_burst(bursts)) / bursts->every <= MOST_BURSTS ||
           fail(error, "a run would have more than the limit of %d bursts; lengthen 'every'",
                MOST_BURSTS);
}

struct Factors {
    double *noise; /* a factor for each step from `start`, or NULL */
    Time start, step, last_step;
    Series bursts; /* its rates are factors; empty without bursts */
};

static double draw_normal(Stream *stream)
{
    return gsl_ran_gaussian_ziggurat(STREAM_GSL(stream), 1);
}

/* The logarithm is a stationary Ornstein-Uhlenbeck process, which is the same in both directions
 * of time. */
static void draw_noise(const Noise *noise, Seed seed, DrawnSpan span, Arena *arena,
                       Factors *factors)
{
    Time step = factors->step = noise_step(noise);
    Time anchor = (span.anchor - span.from + step - 1) / step;
    factors->start = span.anchor - anchor * step;
    factors->last_step = (span.to - 1 - factors->start) / step;
    factors->noise = ARENA_ARRAY(arena, double, factors->last_step + 1);

    double variance = log1p(noise->sd * noise->sd), sigma = sqrt(variance);
    double kept = exp(-(double)step / (double)noise->correlation), fresh = sqrt(1 - kept * kept);
    Stream stream = stream_of(seed_named(seed, "anchor"));
    double at_anchor = draw_normal(&stream);
    for (int direction = -1; direction <= 1; direction += 2) {
        stream = stream_of(seed_numbered(seed, direction > 0));
        double normal = at_anchor;
        for (Time i = anchor; i >= 0 && i <= factors->last_step; i += direction) {
            factors->noise[i] = exp(sigma * normal - variance / 2);
            normal = kept * normal + fresh * draw_normal(&stream);
        }
    }
}

typedef struct {
    Time start, end;
    double factor;
} Burst;

typedef ARRAY(Burst) BurstList;

/* Those that start within `reach` of the anchor in one direction, the nearest first. Each has a
 * seed of its own, so that a change to the factors or the durations moves no burst. */
static void draw_starts(const Bursts *bursts, Seed seed, Time anchor, int direction, Time reach,
                        BurstList *list)
{
    Seed side = seed_numbered(seed, direction > 0);
    Time distance = 0;
    for (uint64_t number = 0;; number++) {
        Seed own = seed_numbered(side, number);
        Distribution gap = {DISTRIBUTION_EXPONENTIAL, to_seconds(bursts->every)};
        if ((distance += distribution_draw(&gap, seed_numbered(own, 0))) >= reach)
            return;
        Time start = anchor + direction * distance;
        Time duration = distribution_draw(&bursts->duration, seed_numbered(own, 1));
        Stream stream = stream_of(seed_numbered(own, 2));
        array_push(list,
                   (Burst){start, start + duration, distribution_draw_s(&bursts->factor, &stream)});
    }
}

/* The largest factor of the bursts that last beyond `now`, which are kept, and their first end. */
static Interval largest_lasting(BurstList *begun, Time now)
{
    Interval level = {TIME_NEVER, NAN};
    size_t kept = 0;
    for (size_t i = 0; i < begun->count; i++) {
        Burst burst = begun->items[i];
        if (burst.end <= now)
            continue;
        begun->items[kept++] = burst;
        level = (Interval){time_min(level.end, burst.end), fmax(level.rate, burst.factor)};
    }
    begun->count = kept;
    return kept ? level : (Interval){TIME_NEVER, 1};
}

static Series draw_bursts(const Bursts *bursts, Seed seed, DrawnSpan span, Arena *arena)
{
    BurstList coming = {0}, begun = {0}; /* the next to come is the last */
    draw_starts(bursts, seed, span.anchor, 1, span.to - span.anchor, &coming);
    for (size_t i = 0; i < coming.count / 2; i++) {
        Burst early = coming.items[i];
        coming.items[i] = coming.items[coming.count - 1 - i];
        coming.items[coming.count - 1 - i] = early;
    }
    draw_starts(bursts, seed, span.anchor, -1, span.anchor - span.from + longest_burst(bursts),
                &coming);

    Interval *levels = ARENA_ARRAY(arena, Interval, 2 * coming.count + 1);
    size_t count = 0;
    for (Time now = span.from; now != TIME_NEVER; now = levels[count - 1].end) {
        for (; coming.count && coming.items[coming.count - 1].start <= now; coming.count--)
            array_push(&begun, coming.items[coming.count - 1]);
        Interval level = largest_lasting(&begun, now);
        if (coming.count)
            level.end = time_min(level.end, coming.items[coming.count - 1].start);
        count -= count && levels[count - 1].rate == level.rate;
        levels[count++] = level;
    }
    array_free(&coming);
    array_free(&begun);
    return (Series){levels, NULL, count};
}

const Factors *factors_draw(const Variation *variation, Seed seed, DrawnSpan span, Arena *arena)
{
    Factors *factors = ARENA_NEW(arena, Factors);
    if (variation->noise.sd > 0)
        draw_noise(&variation->noise, seed_named(seed, "noise"), span, arena, factors);
    if (variation->bursts.every)
        factors->bursts = draw_bursts(&variation->bursts, seed_named(seed, "bursts"), span, arena);
    return factors;
}

Interval factors_at(const Factors *factors, Time time)
{
    Interval factor = {TIME_NEVER, 1};
    if (factors->bursts.count)
        factor = factors->bursts.intervals[series_find(&factors->bursts, time, 0)];
    if (!factors->noise)
        return factor;
    Time index = time_min(time_max(0, time - factors->start) / factors->step, factors->last_step);
    factor.rate *= factors->noise[index];
    if (index < factors->last_step)
        factor.end = time_min(factor.end, factors->start + (index + 1) * factors->step);
    return factor;
}
