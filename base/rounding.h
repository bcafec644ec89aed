/* Numbers for people to read: shares as percentages, and no digit that an interval does not
 * support. Choose a Rounding, then write one number or several with it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Numbers that differ by a smaller share differ only through the rounding of sums. */
#define ROUNDING_NOISE 1e-12

bool equal_but_for_noise(double a, double b);

/* It is small, so that each cell of a table has room for one. Zeroed, it has yet to be chosen. */
typedef struct {
    int16_t decimals; /* of the number as written; -2 rounds to hundreds */
    bool chosen : 1;
    bool share : 1;      /* the number is written times 100 */
    bool percent : 1;    /* and with a % */
    bool in_points : 1;  /* or with pp, as a difference of percentages is */
    bool trimmed : 1;    /* without zeros at the end of its decimals */
    bool never_zero : 1; /* what is above 0 and would read as 0 reads as "<0.01" */
    bool p_value : 1;    /* and so does all that is below its last digit, 0 included */
} Rounding;

/* `unit` is that of a Column: "share" and "%" give percentages. It may be NULL. */
bool unit_is_share(const char *unit);
bool unit_is_percentage(const char *unit); /* either of the two */

/* For a mean and its `margin`, which is half the width of its interval. The margin keeps two digits
 * if it begins with 1 or 2 and otherwise one, and the mean ends at the same place. Where the margin
 * is 0 or NAN, a number has four digits and a percentage three. */
Rounding rounding_by_margin(const char *unit, double mean, double margin);

/* The same for a mean that is shown without its margin, and so keeps a digit however wide that is.
 */
Rounding rounding_alone(const char *unit, double mean, double margin);

/* The same for a difference of two means. */
Rounding rounding_of_difference(const char *unit, double difference, double margin);

/* For a number that a user may have typed, such as a bound. It keeps six digits. */
Rounding rounding_of_setting(const char *unit, double value);

/* Three decimals, "<0.001" below that, and more where it would otherwise read as `level`. */
Rounding rounding_of_p(double p, double level);

/* For the margin of a mean or a difference that is so rounded. */
Rounding rounding_of_margin(Rounding rounding);

/* Adds decimals until `value` reads differently from each bound that it does not equal, so that it
 * is seen on its true side of it. A bound may be NAN. */
Rounding rounding_apart(Rounding rounding, double value, const double *bounds, size_t count);

/* Adds decimals while `value` would read as if it lay beyond `other`, which is rounded more finely:
 * 470 must not read as 500 beside 490. */
Rounding rounding_in_order(Rounding rounding, double value, Rounding finer, double other);

typedef struct {
    char text[40];
} NumberText;

/* Such as "4620", "0.30%", "-1.2 pp", ">99.9%" or "2.5e-09". NAN is empty. */
NumberText rounded(double number, Rounding rounding);

/* A share of which no interval is known, as a percentage. */
NumberText share_text(double share);
