/* The types of settings that hold a single value. */
#include "base/memory.h"
#include "base/settings.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

static void add_bound(const Setting *setting, const char *relation, double bound, Text *words)
{
    if (setting->type == &setting_duration)
        text_printf(words, "%s %s", relation, duration_text(from_seconds(bound)).text);
    else
        text_printf(words, "%s %.15g", relation, bound);
}

void setting_describe_range(const Setting *setting, Text *words)
{
    for (const char *const *choice = setting->choices; choice && *choice; choice++)
        text_printf(words, "%s%s", choice == setting->choices ? "one of " : ", ", *choice);
    const Range *range = &setting->range;
    if (!range->bounded)
        return;
    bool closed = !range->excludes_low && !range->excludes_high && isfinite(range->high);
    const char *from = closed ? "from" : "at least";
    const char *to = closed ? " to" : " and at most";
    add_bound(setting, range->excludes_low ? "above" : from, range->low, words);
    if (isfinite(range->high))
        add_bound(setting, range->excludes_high ? " and below" : to, range->high, words);
}

static bool refuse(Reader *reader, const Node *node, const char *expected)
{
    static const char *const shapes[] = {
        [NODE_NULL] = "nothing", [NODE_LIST] = "a list", [NODE_MAP] = "keys and values"};
    if (node->kind == NODE_SCALAR)
        return reader_fail(reader, node, "must be %s, not '%s'", expected, node->text);
    return reader_fail(reader, node, "must be %s, not %s", expected, shapes[node->kind]);
}

static bool refuse_range(Reader *reader, const Setting *setting, const Node *node)
{
    Text allowed = {0};
    setting_describe_range(setting, &allowed);
    refuse(reader, node, text_string(&allowed));
    text_free(&allowed);
    return false;
}

static bool check_range(Reader *reader, const Setting *setting, const Node *node, double value)
{
    const Range *range = &setting->range;
    bool high_enough = range->excludes_low ? value > range->low : value >= range->low;
    bool low_enough = range->excludes_high ? value < range->high : value <= range->high;
    return !range->bounded || (high_enough && low_enough) || refuse_range(reader, setting, node);
}

static const char *text_of(const Node *node)
{
    return node->kind == NODE_SCALAR ? node->text : "";
}

static bool read_number(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    double *number = field;
    if (!parse_number(text_of(node), number))
        return refuse(reader, node, "a number such as 1200 or 0.5");
    return check_range(reader, setting, node, *number);
}

static bool read_integer(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    double number = 0;
    if (!parse_number(text_of(node), &number) || number != floor(number))
        return refuse(reader, node, "a whole number");
    if (!check_range(reader, setting, node, number))
        return false;
    if (fabs(number) > INT_MAX)
        return refuse(reader, node, "at most 2147483647 in size");
    *(int *)field = (int)number;
    return true;
}

static bool read_seed(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    char *end = NULL;
    errno = 0;
    *(uint64_t *)field = strtoull(text_of(node), &end, 10);
    bool whole = isdigit((unsigned char)text_of(node)[0]) && *end == '\0' && errno == 0;
    return whole || refuse(reader, node, "a whole number from 0 to 2^64 - 1");
}

static bool read_boolean(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(text_of(node), words[i]) == 0) {
            *(bool *)field = i % 2;
            return true;
        }
    }
    return refuse(reader, node, "true or false");
}

static bool read_duration(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    Time *duration = field;
    if (!parse_duration(text_of(node), duration))
        return refuse(reader, node,
                      "a duration with its unit (250ms, 90s, 5m, 2h, 7d), from 0 to 50 years");
    return check_range(reader, setting, node, to_seconds(*duration));
}

static bool read_moment(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    return parse_moment(text_of(node), field) ||
           refuse(reader, node, "a time such as 10m or evaluate+10m");
}

static bool read_text(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    *(const char **)field = text_of(node);
    return node->kind == NODE_SCALAR || refuse(reader, node, "text");
}

static bool read_choice(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    for (int i = 0; setting->choices[i]; i++) {
        if (strcasecmp(text_of(node), setting->choices[i]) == 0) {
            *(int *)field = i;
            return true;
        }
    }
    return refuse_range(reader, setting, node);
}

static bool read_metric(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    if (node->kind != NODE_SCALAR)
        return refuse(reader, node, "the name of a metric");
    return (*(int *)field = reader_metric(reader, node, node->text)) >= 0;
}

static bool read_file(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    return (*(const Input **)field = reader_file(reader, node)) != NULL;
}

bool setting_keep_node(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    *(const Node **)field = node;
    return true;
}

static const double no_number = NAN;
static const int no_integer = INT_UNSET;
static const Moment no_moment = {.offset = TIME_UNSET};

const SettingType setting_number = {"number", sizeof(double), read_number, KEYED_BY_VALUE,
                                    &no_number};
const SettingType setting_integer = {"integer", sizeof(int), read_integer, KEYED_BY_VALUE,
                                     &no_integer};
const SettingType setting_seed = {"integer", sizeof(uint64_t), read_seed, KEYED_BY_VALUE};
const SettingType setting_boolean = {"boolean", sizeof(bool), read_boolean, KEYED_BY_VALUE};
const SettingType setting_duration = {"duration", sizeof(Time), read_duration, KEYED_BY_VALUE,
                                      &no_moment.offset};
const SettingType setting_moment = {"time", sizeof(Moment), read_moment, KEYED_AS_WRITTEN,
                                    &no_moment};
const SettingType setting_text = {"text", sizeof(char *), read_text, KEYED_AS_WRITTEN};
const SettingType setting_choice = {"choice", sizeof(int), read_choice, KEYED_BY_VALUE,
                                    &no_integer};
const SettingType setting_metric = {"metric", sizeof(int), read_metric, KEYED_AS_WRITTEN,
                                    &no_integer};
const SettingType setting_file = {"file", sizeof(void *), read_file, KEYED_BY_READ};
const SettingType setting_node = {"any", sizeof(void *), setting_keep_node, KEYED_AS_WRITTEN};
