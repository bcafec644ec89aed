/* Values in Hadoop's JSON files, which quote numbers or not as they please. */
#pragma once

#include "base/units.h"

#include <jansson.h>

static inline bool json_is_given(const json_t *value)
{
    return value && !json_is_null(value);
}

/* `fallback` if the key is absent or null, and NAN if it is no number. */
static inline double json_lenient_number(const json_t *object, const char *key, double fallback)
{
    const json_t *value = json_object_get(object, key);
    double number = NAN;
    if (!json_is_given(value))
        return fallback;
    if (json_is_number(value))
        return json_number_value(value);
    return json_is_string(value) && parse_number(json_string_value(value), &number) ? number : NAN;
}
