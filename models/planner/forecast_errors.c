#include "models/planner/forecast_errors.h"

#include "base/extremes.h"
#include "base/memory.h"
#include "models/planner/ratio.h"
#include "models/planner/regression.h"

#include <math.h>

enum { BINS = 73, MOST_SLOTS = 240, MEMORIES = 3 };
enum { FIRST_CASES = 8, CASES_BETWEEN_SMOOTHINGS = 16 };

/* The distribution is kept by the inverse hyperbolic sine of the error over its scale. */
static const CurveAxis bins = {-3, 6, BINS};

/* In cases. The size of recent errors is the mean over three memories. */
static const double recent_memories[MEMORIES] = {10, 60, 600};
static const double slot_memory = 200, distribution_memory = 10000;

/* A time within the cycle. */
typedef struct {
    Ratio factor, gain;
} Slot;

typedef struct {
    int64_t step; /* that was forecast; 0 for none */
    double now, change;
    double recent, factor; /* the parts of the scale */
    double middle;
} OpenForecast;

struct ForecastErrors {
    int lead;
    double cycle;
    int64_t cases;
    Ratio recent[MEMORIES];
    Slot slots[MOST_SLOTS];
    double counts[BINS], above[BINS];
    OpenForecast *open; /* a ring of `lead` */
};

/* asinh() takes longer, for digits near 0 that no bin needs. */
static CurvePlace bin_of(double scales)
{
    return axis_place(bins, copysign(log(fabs(scales) + sqrt(scales * scales + 1)), scales));
}

/* The tail has few cases, so each is spread over its neighbours, upwards and then downwards. */
static void smooth(ForecastErrors *self)
{
    const double spread = 0.55;
    double upwards[BINS], carried = 0, total = 0;
    for (int bin = 0; bin < BINS; bin++)
        upwards[bin] = carried = spread * carried + self->counts[bin];
    carried = 0;
    for (int bin = BINS - 1; bin >= 0; bin--) {
        carried = spread * carried + upwards[bin];
        self->above[bin] = total + carried / 2;
        total += carried;
    }
    for (int bin = 0; bin < BINS; bin++) {
        self->above[bin] /= total;
        self->counts[bin] *= 1 - CASES_BETWEEN_SMOOTHINGS / distribution_memory;
    }
}

/* It begins with about 50 cases of Student's t with three degrees of freedom. */
ForecastErrors *forecast_errors_create(int lead, double cycle)
{
    ForecastErrors *self = NEW(ForecastErrors);
    *self = (ForecastErrors){lead, cycle, .open = NEW_ARRAY(OpenForecast, lead)};
    for (int bin = 0; bin < BINS; bin++)
        self->counts[bin] = 4 / pow(cosh(bins.low + bin * (bins.high - bins.low) / (BINS - 1)), 3);
    smooth(self);
    return self;
}

void forecast_errors_destroy(ForecastErrors *self)
{
    if (self)
        free(self->open);
    free(self);
}

static Slot *slot_of(ForecastErrors *self, int64_t step)
{
    double place = fmod((double)step, self->cycle) * lesser(1, MOST_SLOTS / self->cycle);
    return &self->slots[(int)lesser(place, MOST_SLOTS - 1)];
}

/* One surprise counts for only so much in the pattern of the cycle. */
static double bounded(double scales)
{
    return greater(-20, lesser(scales, 20));
}

void forecast_errors_learn(ForecastErrors *self, int64_t step, double root)
{
    OpenForecast *made = &self->open[step % self->lead];
    if (made->step != step || step == 0 || (made->now == 0 && root == 0))
        return;
    made->step = 0;
    double error = root - made->middle;
    CurvePlace place = bin_of(error / (made->recent * made->factor));
    if (++self->cases > FIRST_CASES)
        self->counts[place.knot + (place.past > 0.5)]++;
    if (self->cases % CASES_BETWEEN_SMOOTHINGS == 0)
        smooth(self);
    for (int i = 0; i < MEMORIES; i++)
        ratio_add(&self->recent[i], recent_memories[i], fabs(error), made->factor);

    Slot *slot = slot_of(self, step);
    double expected = bounded(made->change / made->recent);
    ratio_add(&slot->factor, slot_memory, bounded(fabs(error) / made->recent), 1);
    ratio_add(&slot->gain, slot_memory, expected * bounded((root - made->now) / made->recent),
              expected * expected);
}

Prediction forecast_errors_predict(ForecastErrors *self, int64_t step, double now, double forecast)
{
    step += self->lead;
    const Slot *slot = slot_of(self, step);
    double recent = 1e-4 * now + 1e-30, change = forecast - now;
    for (int i = 0; i < MEMORIES; i++)
        recent +=
            ratio_value(self->recent[i], 0.01 * now, 1 / (1 + (double)self->cases)) / MEMORIES;
    OpenForecast made = {step,
                         now,
                         change,
                         recent,
                         ratio_value(slot->factor, 1, 1),
                         now + ratio_value(slot->gain, 1, 3) * change};
    self->open[step % self->lead] = made;
    return (Prediction){made.middle, made.recent * made.factor};
}

double forecast_errors_above(const ForecastErrors *self, double scales)
{
    return curve_at(self->above, bin_of(scales));
}
