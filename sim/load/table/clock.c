#include "sim/load/table/clock.h"

#include "base/settings.h"
#include "sim/load/table/heading.h"

static const double DAY_S = 86400;

/* Spreadsheets count days from the end of 1899. These are 1970 and 2100. */
static const double FIRST_SERIAL = 25569, LAST_SERIAL = 73051;

/* Unix times since 1973 have at least this many seconds; each finer unit has 1,000 times more. */
static const double FIRST_UNIX_S = 1e8;

static void choose_unit(Clock *clock, const TableColumn *column)
{
    Heading heading = heading_read(column->heading);
    double first = 0;
    cell_number(column->first, column->decimal == DECIMAL_COMMA, &first);
    clock->precision = MICROSECOND;
    clock->unit_s = heading.time_unit ? to_seconds(heading.time_unit) : 1;
    clock->may_be_days = !heading.time_unit && first >= FIRST_SERIAL && first < LAST_SERIAL;
    if (clock->may_be_days && (heading.is_date || column->least_change < 0.05)) {
        clock->unit_s = DAY_S;
        clock->precision = column->least_change * DAY_S > 0.9 ? SECOND : MILLISECOND;
        clock->epoch_s = -FIRST_SERIAL * DAY_S;
        return;
    }
    for (int i = 0; i < 3 && first * clock->unit_s >= 1000 * FIRST_UNIX_S; i++)
        clock->unit_s /= 1000;
    if (first * clock->unit_s >= FIRST_UNIX_S)
        clock->epoch_s = 0;
    else
        clock->unit_guessed = !heading.time_unit;
}

/* Few counts of seconds or milliseconds happen to spell a date, so those need the heading's word.
 */
static bool has_compact_dates(const TableColumn *column)
{
    Time unit = heading_read(column->heading).time_unit;
    bool counts =
        strlen(column->first) > strlen("yyyymmddhh") ? unit == MILLISECOND : unit && unit <= SECOND;
    Date date;
    return !counts && parse_compact_date(column->first, &date);
}

static bool holds_hours(const TableColumn *column)
{
    Heading heading = heading_read(column->heading);
    double first = 0;
    return heading.is_time && heading.time_unit == HOUR && parse_number(column->first, &first) &&
           first <= 24;
}

static int clock_beside(const Layout *layout, int index)
{
    Date date;
    if (!parse_date(layout->columns[index].first, &date) || date.has_clock)
        return -1;
    for (int other = index + 1; other >= 0 && other >= index - 1; other -= 2)
        if (other < (int)layout->column_count &&
            (layout->columns[other].holding == HOLDS_CLOCK || holds_hours(&layout->columns[other])))
            return other;
    return -1;
}

Clock clock_of(const Layout *layout, int index, int order)
{
    Clock clock = {CLOCK_NONE,
                   index,
                   -1,
                   .epoch_s = NAN,
                   .unit_guessed = index < 0,
                   .order = order,
                   .year_may_lead = order == INT_UNSET};
    if (index < 0)
        return clock;
    const TableColumn *column = &layout->columns[index];
    if (column->holding == HOLDS_NUMBER) {
        clock.kind = has_compact_dates(column) ? CLOCK_COMPACT_DATES : CLOCK_NUMBERS;
        if (clock.kind == CLOCK_NUMBERS)
            choose_unit(&clock, column);
    } else if (column->holding == HOLDS_TEXT) {
        clock.kind = CLOCK_DURATIONS;
    } else {
        clock.kind = column->holding == HOLDS_CLOCK ? CLOCK_TIMES_OF_DAY : CLOCK_DATES;
        clock.clock_column = clock_beside(layout, index);
    }
    return clock;
}

void clock_free(Clock *clock)
{
    array_free(&clock->month_first);
}

static bool refuse(const Rows *rows, int column, const char *cause, Error *error)
{
    const char *text = rows_text(rows, column);
    return fail_at(error, rows_origin(rows), "the time '%.*s' %s", (int)utf8_prefix(text, 60), text,
                   cause);
}

static bool refuse_form(const Clock *clock, const Rows *rows, Error *error)
{
    static const char unknown[] =
        "is not like 90s or 2024-01-31 12:00:00+01:00; to take the rows as "
        "they come, set 'time_column' to none and a 'step'";
    return refuse(rows, clock->column, clock->row_count ? "is not like the others" : unknown,
                  error);
}

static bool read_duration(const Clock *clock, const Rows *rows, Time *time, Error *error)
{
    return parse_duration(rows_text(rows, clock->column), time) || refuse_form(clock, rows, error);
}

static bool check_span(const Clock *clock, const Rows *rows, double seconds, Error *error)
{
    return fabs(seconds) < to_seconds(TIME_LIMIT) ||
           refuse(rows, clock->column, "is further from the first than the limit of 50 years",
                  error);
}

static bool read_number(Clock *clock, Rows *rows, Time *time, Error *error)
{
    double number = 0;
    if (!rows_number(rows, clock->column, &number, error))
        return false;
    if (isnan(number))
        return fail_at(error, rows_origin(rows), "this row has no time");
    if (clock->row_count == 0)
        clock->first_number = number;
    double seconds = (number - clock->first_number) * clock->unit_s;
    if (!check_span(clock, rows, seconds, error))
        return false;
    *time = clock->precision * llrint(seconds * ((double)SECOND / (double)clock->precision));
    return true;
}

static bool parse_row(const Clock *clock, const Rows *rows, Date *date, Error *error)
{
    const char *text = rows_text(rows, clock->column);
    bool ok = clock->kind == CLOCK_COMPACT_DATES ? parse_compact_date(text, date)
                                                 : parse_date(text, date);
    if (!ok || date->has_date != (clock->kind != CLOCK_TIMES_OF_DAY))
        return refuse_form(clock, rows, error);
    if (clock->clock_column >= 0) {
        Date time = {0};
        double hours = 0;
        text = rows_text(rows, clock->clock_column);
        if (parse_number(text, &hours) && hours >= 0 && hours <= 24)
            time.clock = from_seconds(hours * 3600);
        else if (!parse_date(text, &time) || time.has_date)
            return refuse(rows, clock->clock_column, "is not a time of day", error);
        date->clock = time.clock;
        date->has_zone = time.has_zone;
    }
    return clock->row_count == 0 || date->has_zone == clock->first_date.has_zone ||
           refuse(rows, clock->column, "cannot be placed: some rows have a zone and some have none",
                  error);
}

static Time since_first(const Clock *clock, const Date *date, DateOrder order)
{
    const Date *first = &clock->first_date;
    int64_t most = TIME_LIMIT / DAY + 2, days = date->days[order] - first->days[order];
    return time_max(-most, time_min(days, most)) * DAY + date->clock - first->clock;
}

/* Read with the year last, 24-01-30 and 24-01-31 are a year apart. That is doubtful as long as all
 * the rows would lie within a year if it came first. */
static bool doubts_year(Clock *clock, const Date *date, Time time)
{
    clock->year_may_lead = clock->year_may_lead && date->short_year &&
                           date->days[YEAR_FIRST] != NO_DAY &&
                           llabs(since_first(clock, date, YEAR_FIRST)) < 364 * DAY;
    return clock->year_may_lead && llabs(time) >= 364 * DAY;
}

static DateOrder order_so_far(const Clock *clock)
{
    return clock->order == INT_UNSET ? DAY_FIRST : (DateOrder)clock->order;
}

static bool place_date(Clock *clock, const Rows *rows, const Date *date, Time *time, Error *error)
{
    static const char *const impossible[] = {
        "is no date if the day comes first, as in the rows above or by 'date_order'",
        "is no date if the month comes first, as in the rows above or by 'date_order'",
        "is no date if the year comes first, as 'date_order' says"};
    if (clock->order == INT_UNSET &&
        (date->days[DAY_FIRST] == NO_DAY || date->days[MONTH_FIRST] == NO_DAY))
        clock->order = date->days[DAY_FIRST] == NO_DAY ? MONTH_FIRST : DAY_FIRST;
    DateOrder order = order_so_far(clock);
    if (date->days[order] == NO_DAY)
        return refuse(rows, clock->column, impossible[order], error);
    *time = since_first(clock, date, order);
    if (doubts_year(clock, date, *time))
        return refuse(rows, clock->column,
                      "is years from the first, unless the year comes first; set 'date_order' to "
                      "year_first, day_first or month_first",
                      error);
    if (clock->order != INT_UNSET)
        return true;
    if (!clock->first_open.line && date->days[DAY_FIRST] != date->days[MONTH_FIRST])
        clock->first_open = rows_origin(rows);
    if (clock->first_open.line) {
        array_push(&clock->month_first, since_first(clock, date, MONTH_FIRST));
        clock->orders_differ |= since_first(clock, date, MONTH_FIRST) != *time;
    }
    return true;
}

/* A fall of more than half a day is midnight, as is a rise of nearly a day with the newest row
 * first, provided that the rows are otherwise in order. */
static bool pass_midnight(Clock *clock, const Rows *rows, Time *time, Error *error)
{
    if (*time + clock->midnights < clock->latest - DAY / 2)
        clock->midnights += DAY;
    Time rise = *time + clock->midnights - clock->latest;
    if (!clock->went_on && rise > 3 * DAY / 4 && rise < DAY)
        clock->midnights -= DAY;
    *time += clock->midnights;
    clock->went_back |= *time < clock->latest;
    clock->went_on |= *time > clock->latest;
    clock->latest = *time;
    return !(clock->midnights && clock->went_back && clock->went_on) ||
           refuse(rows, clock->column,
                  "has no date and the rows are out of order; sort them or add dates", error);
}

static bool read_date(Clock *clock, Rows *rows, Time *time, Error *error)
{
    Date date;
    if (!parse_row(clock, rows, &date, error))
        return false;
    if (clock->row_count == 0)
        clock->first_date = date;
    return place_date(clock, rows, &date, time, error) &&
           (date.has_date || pass_midnight(clock, rows, time, error)) &&
           check_span(clock, rows, to_seconds(*time), error);
}

bool clock_read(Clock *clock, Rows *rows, Time *time, Error *error)
{
    *time = (Time)clock->row_count * SECOND;
    bool ok = true;
    if (clock->kind == CLOCK_NUMBERS)
        ok = read_number(clock, rows, time, error);
    else if (clock->kind == CLOCK_DURATIONS)
        ok = read_duration(clock, rows, time, error);
    else if (clock->kind != CLOCK_NONE)
        ok = read_date(clock, rows, time, error);
    clock->row_count += ok;
    return ok;
}

double clock_start_s(const Clock *clock)
{
    const Date *first = &clock->first_date;
    if (!first->has_date)
        return clock->epoch_s + clock->first_number * clock->unit_s;
    return (double)first->days[order_so_far(clock)] * DAY_S + to_seconds(first->clock);
}
