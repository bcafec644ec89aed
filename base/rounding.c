#include "base/rounding.h"

#include "base/memory.h"
#include "base/text.h"

#include <math.h>
#include <stdio.h>

enum {
    USUAL_DIGITS = 4,
    USUAL_PERCENT_DIGITS = 3,
    SETTING_DIGITS = 6,
    MOST_DIGITS = 7,           /* however narrow an interval is */
    MOST_PERCENT_DECIMALS = 4, /* one in a million */
    MOST_WRITTEN_DECIMALS = 7, /* beyond which an exponent is shorter */
    P_DECIMALS = 3,
    MOST_DECIMALS = 300, /* so that ten to that power is a double */
};

/* From here up, a number has an exponent. */
static const double huge = 1e15;

bool equal_but_for_noise(double a, double b)
{
    return a == b || fabs(a - b) <= ROUNDING_NOISE * fmin(fabs(a), fabs(b));
}

static double power_of_ten(int exponent)
{
    static const double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11};
    return exponent < (int)COUNT_OF(powers) ? powers[exponent] : pow(10, exponent);
}

static double shifted(double number, int places)
{
    return places >= 0 ? number * power_of_ten(places) : number / power_of_ten(-places);
}

/* The decimals at which `size` has so many digits. */
static int decimals_for(double size, int digits)
{
    if (size == 0 || !isfinite(size))
        return 0;
    int decimals = digits - 1 - (int)floor(log10(size));
    return decimals < MOST_DECIMALS ? decimals : MOST_DECIMALS;
}

/* The same, but with all the digits that stand before the point. */
static int decimals_to_keep(double size, int digits)
{
    int decimals = decimals_for(size, digits);
    return decimals < 0 && size < huge ? 0 : decimals;
}

static double as_written(double number, Rounding rounding)
{
    return rounding.share ? 100 * number : number;
}

/* The number in units of its last digit. */
static double units_of(double number, Rounding rounding)
{
    return rint(shifted(as_written(number, rounding), rounding.decimals));
}

bool unit_is_share(const char *unit)
{
    return unit && same_text(unit, "share");
}

bool unit_is_percentage(const char *unit)
{
    return unit_is_share(unit) || (unit && same_text(unit, "%"));
}

static Rounding rounding_in(const char *unit)
{
    bool share = unit_is_share(unit), percent = unit_is_percentage(unit);
    return (Rounding){.chosen = true, .share = share, .percent = percent, .never_zero = percent};
}

static int decimals_without_margin(double size, bool percent)
{
    if (!percent)
        return decimals_to_keep(size, USUAL_DIGITS);
    int usual = decimals_to_keep(size, USUAL_PERCENT_DIGITS);
    return size > 99 && size < 100 ? (int)fmax(usual, decimals_for(100 - size, 1)) : usual;
}

static int decimals_by_margin(double size, double margin)
{
    int decimals = decimals_for(margin, 1);
    decimals += shifted(margin, decimals) < 2.95;
    return size > 0 ? (int)fmin(decimals, decimals_to_keep(size, MOST_DIGITS)) : decimals;
}

Rounding rounding_by_margin(const char *unit, double mean, double margin)
{
    Rounding rounding = rounding_in(unit);
    double size = fabs(as_written(mean, rounding));
    rounding.trimmed = !(isfinite(margin) && margin > ROUNDING_NOISE * fabs(mean));
    int decimals = rounding.trimmed ? decimals_without_margin(size, rounding.percent)
                                    : decimals_by_margin(size, as_written(margin, rounding));
    if (rounding.percent && size < huge)
        decimals = (int)fmin(fmax(decimals, 0), MOST_PERCENT_DECIMALS);
    rounding.decimals = (int16_t)decimals;
    return rounding;
}

Rounding rounding_alone(const char *unit, double mean, double margin)
{
    return rounding_by_margin(unit, mean, margin > fabs(mean) ? fabs(mean) : margin);
}

Rounding rounding_of_difference(const char *unit, double difference, double margin)
{
    Rounding rounding = rounding_by_margin(unit, difference, margin);
    rounding.in_points = rounding.percent;
    rounding.never_zero = false;
    /* Without a margin to show how little 0 says, a difference must not read as none. */
    return rounding.trimmed ? rounding_apart(rounding, difference, &(double){0}, 1) : rounding;
}

Rounding rounding_of_setting(const char *unit, double value)
{
    Rounding rounding = rounding_in(unit);
    rounding.trimmed = true;
    rounding.decimals =
        (int16_t)decimals_to_keep(fabs(as_written(value, rounding)), SETTING_DIGITS);
    return rounding;
}

Rounding rounding_of_p(double p, double level)
{
    Rounding rounding = {.decimals = P_DECIMALS, .chosen = true};
    rounding.never_zero = rounding.p_value = true;
    return shifted(p, P_DECIMALS) < 1 ? rounding : rounding_apart(rounding, p, &level, 1);
}

Rounding rounding_of_margin(Rounding rounding)
{
    rounding.never_zero = !rounding.trimmed;
    return rounding;
}

static bool reads_as(double value, double bound, Rounding rounding)
{
    return !equal_but_for_noise(value, bound) &&
           units_of(value, rounding) == units_of(bound, rounding);
}

Rounding rounding_apart(Rounding rounding, double value, const double *bounds, size_t count)
{
    for (size_t i = 0; i < count && rounding.decimals < MOST_DECIMALS;) {
        bool confused = reads_as(value, bounds[i], rounding);
        rounding.decimals = (int16_t)(rounding.decimals + confused);
        i = confused ? 0 : i + 1;
    }
    return rounding;
}

static double as_read(double number, Rounding rounding)
{
    return shifted(units_of(number, rounding), -rounding.decimals);
}

Rounding rounding_in_order(Rounding rounding, double value, Rounding finer, double other)
{
    while (rounding.decimals < finer.decimals &&
           (value - other) * (as_read(value, rounding) - as_read(other, finer)) < 0)
        rounding.decimals++;
    return rounding;
}

/* Writes `units` times ten to the power of -`decimals`, and returns the end of it. */
static char *write_size(char *out, uint64_t units, int decimals, bool trimmed)
{
    for (; trimmed && units && units % 10 == 0; decimals--)
        units /= 10;
    if (!units && (trimmed || decimals > MOST_WRITTEN_DECIMALS))
        decimals = 0;
    double size = shifted((double)units, -decimals);
    if (size >= huge || (size < 1e-4 && decimals > MOST_WRITTEN_DECIMALS))
        return out + sprintf(out, "%.*e", (int)log10((double)units), size);
    return out + sprintf(out, "%.*f", decimals > 0 ? decimals : 0, size);
}

NumberText rounded(double number, Rounding rounding)
{
    NumberText result = {{0}};
    if (isnan(number))
        return result;
    char *out = result.text;
    double units = units_of(number, rounding), written = as_written(number, rounding);
    if (rounding.p_value ? shifted(number, rounding.decimals) < 1
                         : rounding.never_zero && units == 0 && number > 0) {
        *out++ = '<';
        units = 1;
    } else if (rounding.share && rounding.never_zero && written < 100 * (1 - ROUNDING_NOISE) &&
               units == units_of(1, rounding)) {
        *out++ = '>';
        units--;
    } else if (units < 0) {
        *out++ = '-';
    }
    if (isinf(written))
        out = stpcpy(out, "inf");
    else if (fabs(units) < 0x1p63)
        out = write_size(out, (uint64_t)fabs(units), rounding.decimals,
                         rounding.trimmed || (number == 0 && !rounding.p_value));
    else /* the rounding was chosen for a far smaller number */
        out += sprintf(out, "%.3e", fabs(written));
    stpcpy(out, rounding.in_points ? " pp" : rounding.percent ? "%" : "");
    return result;
}

NumberText share_text(double share)
{
    return rounded(share, rounding_by_margin("share", share, NAN));
}
