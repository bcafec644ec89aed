#include "sim/load/table/cell.h"

#include "base/memory.h"
#include "base/settings.h"
#include "sim/load/date.h"
#include "sim/load/scan.h"

enum { MOST_SHORT_DIGITS = 16 };

const char *const decimal_marks[] = {"point", "comma", NULL};

/* "5." and ".5" are numbers, but "5," and ",5" are each a cell and an empty one. */
static bool take_decimal_mark(const char **at, char mark)
{
    return **at == mark && (mark == '.' || is_digit((*at)[1])) && take_character(at, mark);
}

/* Most cells are a few digits with perhaps a mark. Both the digits and the power of ten are then
 * exact, so one division rounds as strtod() would. */
static bool short_number(const char *text, char mark, double *number)
{
    static const double tens[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    uint64_t digits = 0;
    const char *at = text;
    while (is_digit(*at))
        digits = 10 * digits + (uint64_t)(*at++ - '0');
    long whole = at - text, decimals = 0;
    if (take_decimal_mark(&at, mark))
        for (; is_digit(*at); decimals++)
            digits = 10 * digits + (uint64_t)(*at++ - '0');
    if (*at || whole == 0 || whole + decimals > MOST_SHORT_DIGITS || digits > UINT64_C(1) << 53)
        return false;
    *number = (double)(int64_t)digits / tens[decimals];
    return true;
}

static bool take_thousands_mark(const char **at, char mark)
{
    const char *group = *at;
    bool found = take_character(&group, mark) || take_character(&group, ' ') ||
                 take_character(&group, '\'') || take_text(&group, "\u00A0") ||
                 take_text(&group, "\u202F") || take_text(&group, "\u2019");
    if (!found || !is_digit(group[0]) || !is_digit(group[1]) || !is_digit(group[2]) ||
        is_digit(group[3]))
        return false;
    *at = group;
    return true;
}

static size_t copy_digits(const char **at, char **copy)
{
    size_t count = 0;
    for (; is_digit(**at); count++)
        *(*copy)++ = *(*at)++;
    return count;
}

bool cell_number(const char *text, DecimalMark decimal, double *number)
{
    char mark = decimal == DECIMAL_COMMA ? ',' : '.', other = mark == ',' ? '.' : ',';
    if (short_number(text, mark, number))
        return true;
    char plain[CELL_MOST_NUMBER_BYTES], *copy = plain;
    if (strnlen(text, sizeof plain) == sizeof plain)
        return false;
    if (*text == '-' || *text == '+')
        *copy++ = *text++;
    bool leading_zero = *text == '0';
    size_t digits = copy_digits(&text, &copy);
    if (digits >= 1 && digits <= 3 && !leading_zero)
        while (take_thousands_mark(&text, other))
            copy_digits(&text, &copy);
    if ((digits || mark == '.') && take_decimal_mark(&text, mark)) {
        *copy++ = '.';
        digits += copy_digits(&text, &copy);
    }
    if (digits == 0 || (*text && *text != 'e' && *text != 'E'))
        return false;
    memcpy(copy, text, strlen(text) + 1);
    return parse_number(plain, number);
}

bool cell_is_missing(const char *text)
{
    static const char *const words[] = {"",     "nan",  "na",        "n/a", "#n/a",
                                        "null", "none", "undefined", "-",   "\\N"};
    for (size_t i = 0; !is_digit(*text) && i < COUNT_OF(words); i++)
        if (strcasecmp(text, words[i]) == 0)
            return true;
    return false;
}

static bool is_plain_number(const char *text)
{
    return cell_number(text, DECIMAL_POINT, &(double){0}) ||
           cell_number(text, DECIMAL_COMMA, &(double){0});
}

static double take_scale(const char **at)
{
    if (take_character(at, 'K'))
        return 1e3;
    if (take_text(at, "Mil") || take_character(at, 'M'))
        return 1e6;
    return take_text(at, "Bil") || take_character(at, 'B') ? 1e9 : 1;
}

static Time rate_period(const char *unit)
{
    bool counts = take_text(&unit, "req") || take_text(&unit, "ops") || take_text(&unit, "c") ||
                  take_text(&unit, "rd") || take_text(&unit, "wr") || take_text(&unit, "io");
    if (counts && same_text(unit, "/s"))
        return SECOND;
    return counts && same_text(unit, "/m") ? MINUTE : 0;
}

bool cell_quantity(const char *text, Quantity *quantity)
{
    if (!is_digit(text[*text == '-']))
        return false;
    const char *at = text;
    while (*at && !is_letter(*at) && *at != '%' && !starts_with(at, "µ"))
        at++;
    size_t length = (size_t)(at - text);
    while (!is_digit(text[length - 1]))
        length--;
    if (!*at || length >= sizeof quantity->number ||
        strspn(text + length, " \u00A0") < (size_t)(at - text) - length)
        return false;
    memcpy(quantity->number, text, length);
    quantity->number[length] = '\0';
    quantity->scale = take_scale(&at);
    quantity->per = rate_period(after_spaces(at));
    quantity->is_other = *at && !quantity->per;
    return is_plain_number(quantity->number) && !is_plain_number(text);
}

int cell_leans_to_comma(const char *text)
{
    Quantity quantity;
    if (cell_quantity(text, &quantity))
        text = quantity.number;
    return cell_number(text, DECIMAL_COMMA, &(double){0}) -
           cell_number(text, DECIMAL_POINT, &(double){0});
}

/* Until a number shows the mark, "1.234" is taken at its face unless semicolons hint at a locale
 * with decimal commas, and "1,234" never is. */
static bool settle_decimal(const char *text, char separator, int *decimal, Error *error)
{
    bool point = cell_number(text, DECIMAL_POINT, &(double){0});
    bool comma = cell_number(text, DECIMAL_COMMA, &(double){0});
    if (point && comma)
        *decimal = DECIMAL_ASSUMED;
    else if (point || comma) /* after a number was taken at its face, a comma is an error */
        *decimal = comma && *decimal == INT_UNSET ? DECIMAL_COMMA : DECIMAL_POINT;
    return !point || !comma || (!strchr(text, ',') && separator != ';') ||
           fail(error,
                "'%s' could have a decimal mark or a mark for thousands; set 'decimal' to "
                "point or comma",
                text);
}

bool cell_read(const char *text, int column, char separator, int *decimal, double *number,
               Error *error)
{
    if (!decimal_is_known(*decimal) && strpbrk(text, ".,") &&
        !settle_decimal(text, separator, decimal, error))
        return false;
    DecimalMark mark = *decimal == DECIMAL_COMMA ? DECIMAL_COMMA : DECIMAL_POINT;
    if (cell_number(text, mark, number))
        return true;
    *number = NAN;
    if (cell_is_missing(text))
        return true;
    if (is_plain_number(text))
        return fail(error,
                    "'%s' in column %d is not a number if the decimal mark is a %s; correct it, "
                    "or set 'decimal'",
                    text, column + 1, decimal_marks[mark]);
    return fail(error, "'%.*s' in column %d is not a number", (int)utf8_prefix(text, 60), text,
                column + 1);
}

bool cell_check_load(double value, Error *error)
{
    return !(value < 0) || fail(error, "the load is negative: %g", value);
}

CellContent cell_content(const char *text)
{
    Date date;
    Quantity quantity;
    if (is_plain_number(text))
        return CONTENT_NUMBER;
    if (parse_date(text, &date))
        return date.has_date ? CONTENT_DATE : CONTENT_CLOCK;
    if (cell_quantity(text, &quantity) && !quantity.is_other)
        return CONTENT_NUMBER;
    return cell_is_missing(text) ? CONTENT_NOTHING : CONTENT_TEXT;
}
