#include "sim/load/sine.h"

#include "sim/load/series.h"

enum { FEWEST_STEPS = 16, MOST_STEPS = 1440 }; /* in a period, by default */

static const Setting members[] = {
    {"mean", &setting_number, offsetof(Sine, mean), BETWEEN(0, MOST_RATE), .required = true,
     .unit = "ops/s", .meaning = "The mean rate."},
    {"amplitude", &setting_number, offsetof(Sine, amplitude), AT_LEAST(0), .required = true,
     .unit = "ops/s", .meaning = "How far the rate rises above the mean and falls below it."},
    {"period", &setting_duration, offsetof(Sine, period), AT_LEAST(1), .required = true,
     .meaning = "The length of one cycle."},
    {"phase", &setting_duration, offsetof(Sine, phase), "0s",
     .meaning = "How far into the cycle the load starts. A cycle starts at its trough."},
    {"step", &setting_duration, offsetof(Sine, step), AT_LEAST(0.001),
     .meaning = "How often the rate changes. By default 1,440 times a period, but for a short "
                "period once a second and at least 16 times."},
    {0},
};

static bool read_sine(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    Sine *sine = field;
    if (!settings_read(reader, members, node, sine))
        return false;
    if (sine->step == TIME_UNSET)
        sine->step = sine_default_step(sine->period);
    return sine->amplitude <= sine->mean ||
           reader_fail(reader, node_blame(node, "amplitude"),
                       "the amplitude must be at most the mean, or the rate would fall below 0");
}

const SettingType setting_sine = {"group", sizeof(Sine), read_sine, KEYED_BY_READ,
                                  .members = members};

Time sine_default_step(Time period)
{
    return time_max(period / MOST_STEPS, time_min(SECOND, period / FEWEST_STEPS));
}

static double angle_at(const Sine *sine, Time time)
{
    return 2 * M_PI * (double)((time + sine->phase) % sine->period) / (double)sine->period;
}

double sine_mean(const Sine *sine, Time from, Time to)
{
    double half = M_PI * (double)(to - from) / (double)sine->period;
    return sine->mean - sine->amplitude * cos(angle_at(sine, from) + half) * (sin(half) / half);
}

double sine_peak(const Sine *sine, Time from, Time to)
{
    Time to_crest = (sine->period * 3 / 2 - (from + sine->phase) % sine->period) % sine->period;
    if (to_crest <= to - from)
        return sine->mean + sine->amplitude;
    return sine->mean - sine->amplitude * fmin(cos(angle_at(sine, from)), cos(angle_at(sine, to)));
}
