/* What the text of one cell can mean. */
#pragma once

#include "base/error.h"
#include "base/units.h"

typedef enum { DECIMAL_POINT, DECIMAL_COMMA } DecimalMark;

/* In place of a mark that is not known: "1.234" has been taken at its face. */
enum { DECIMAL_ASSUMED = -1 };

/* Neither that nor INT_UNSET. */
static inline bool decimal_is_known(int decimal)
{
    return decimal >= 0;
}

/* By DecimalMark, ending in NULL. */
extern const char *const decimal_marks[];

/* Accepts only the whole text: a finite number with this decimal mark, perhaps with its thousands
 * set apart by the other mark, by spaces or by apostrophes. */
bool cell_number(const char *text, DecimalMark mark, double *number);

/* 1 if only a decimal comma makes a number of it, -1 if only a point does, and otherwise 0. */
int cell_leans_to_comma(const char *text);

enum { CELL_MOST_NUMBER_BYTES = 100 };

/* A number with a scale, a unit or both, as Grafana writes them: "1.24K req/s". */
typedef struct {
    char number[CELL_MOST_NUMBER_BYTES];
    double scale;
    Time per;      /* if the unit is a rate of requests; else 0 */
    bool is_other; /* the unit is any other, such as ms */
} Quantity;

bool cell_quantity(const char *text, Quantity *quantity);

/* NAN if the value is missing; anything else that is no number is an error, which names no place.
 * `decimal` is a DecimalMark, or INT_UNSET or DECIMAL_ASSUMED until a number shows it. `column`
 * counts from 0. */
bool cell_read(const char *text, int column, char separator, int *decimal, double *number,
               Error *error);

/* Refuses a negative value, without naming a place. */
bool cell_check_load(double value, Error *error);

/* Empty, or a word such as NaN, null or n/a. */
bool cell_is_missing(const char *text);

typedef enum {
    CONTENT_NOTHING,
    CONTENT_TEXT,
    CONTENT_NUMBER,
    CONTENT_DATE,
    CONTENT_CLOCK
} CellContent;

CellContent cell_content(const char *text);

/* A number, a date or a time of day. */
static inline bool is_value(CellContent content)
{
    return content >= CONTENT_NUMBER;
}
