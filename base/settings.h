/* Declared settings. A setting is written down once, beside the code that uses it:
 *
 *     static const Setting settings[] = {
 *         {"timeout", &setting_duration, offsetof(Clients, timeout), "10s", ABOVE(0),
 *          .meaning = "A request that would wait longer than this is dropped."},
 *         {0},
 *     };
 *
 * Parsing, validation, a run's key, `--set`, sweeps and `tirasim describe` all follow from it. */
#pragma once

#include "base/reader.h"
#include "base/units.h"

#include <limits.h>

typedef struct Setting Setting;

/* How a setting's value enters the key of a run. */
typedef enum {
    KEYED_AS_WRITTEN, /* by the node's text: always safe, unless the value names a file */
    KEYED_BY_VALUE,   /* by the bytes of the result, which must have no pointers or padding */
    KEYED_BY_READ,    /* by whatever read() reads through settings_read() and reader_file() */
} Keying;

/* A part with a shape or checks of its own defines its own type. */
typedef struct {
    const char *name; /* as `describe` shows it */
    size_t size;      /* of the field */
    bool (*read)(Reader *reader, const Setting *setting, const Node *node, void *field);
    Keying keying;
    const void *unset;      /* the field when absent without a default; NULL for zeros */
    const Setting *members; /* the keys within it, for `describe` */
} SettingType;

typedef struct {
    bool bounded, excludes_low, excludes_high;
    double low, high; /* seconds, for a duration */
} Range;

#define BETWEEN(from, to) .range = {.bounded = true, .low = (from), .high = (to)}
#define AT_LEAST(from) BETWEEN(from, INFINITY)
#define ABOVE(from)                                                                                \
    .range = {.bounded = true, .excludes_low = true, .low = (from), .high = INFINITY}

struct Setting {
    const char *name; /* NULL ends a table */
    const SettingType *type;
    size_t offset;        /* of the field in the struct that the table fills */
    const char *fallback; /* the default as a user would write it, or NULL */
    Range range;
    bool required;
    const char *unit;
    const char *meaning;        /* whole sentences */
    const char *const *choices; /* of setting_choice, ending in NULL */
    const Setting *members;     /* of setting_group and setting_inline, or of a list's groups */
    const SettingType *element; /* of setting_list */
    size_t element_size;        /* of a list of groups */

    /* The values that `tune` tries by default: a list or a range as in `sweep`, or one of those
     * below. If they hold only while another key keeps its default, `search_assumes` names that
     * key. */
    const char *search, *search_assumes;
    double search_load; /* if not 0, the default is near the CPU use at this share of capacity */
};

#define SEARCH_SIZES "the cluster's sizes"
#define SEARCH_CAPACITIES "from 0.1 to 1.5 times the capacity of the cluster's VMs"
#define SEARCH_NONE "" /* of a group: none of its members */

#define INT_UNSET INT_MIN

typedef struct {
    const void *items;
    size_t count;
} List;

/*                                            field          when absent without a default */
extern const SettingType setting_number;   /* double         NAN */
extern const SettingType setting_integer;  /* int            INT_UNSET */
extern const SettingType setting_seed;     /* uint64_t       0 */
extern const SettingType setting_boolean;  /* bool           false */
extern const SettingType setting_duration; /* Time           TIME_UNSET */
extern const SettingType setting_moment;   /* Moment         offset TIME_UNSET */
extern const SettingType setting_text;     /* const char *   NULL */
extern const SettingType setting_choice;   /* int, or enum   INT_UNSET */
extern const SettingType setting_metric;   /* int            INT_UNSET; its place in observations */
extern const SettingType setting_file;     /* const Input *  NULL */
extern const SettingType setting_node;     /* const Node *   NULL; for its owner to read */
extern const SettingType setting_list;     /* List           empty; a lone value is a list of one */
extern const SettingType setting_group;    /* struct         its members' defaults */
extern const SettingType setting_inline;   /* struct whose members' keys stand at this level */

/* The read() of setting_node, for a type that differs only in its name or its keying. */
bool setting_keep_node(Reader *reader, const Setting *setting, const Node *node, void *field);

/* Fills `target` from a map, refusing unknown keys. A NULL `map` gives the defaults. */
bool settings_read(Reader *reader, const Setting *table, const Node *map, void *target);

/* The two halves of settings_read(), for a map whose keys belong to several tables. `tables` ends
 * in NULL. */
bool settings_check_keys(Reader *reader, const Setting *const *tables, const Node *map);
bool settings_fill(Reader *reader, const Setting *table, const Node *map, void *target);

/* Reads one value as `setting` declares it, whatever the setting's name and offset. */
bool setting_read(Reader *reader, const Setting *setting, const Node *node, void *field);

/* The declaration of one key, or NULL. */
const Setting *settings_find(const Setting *table, const char *key);

/* The table of the keys within a setting, or NULL. */
const Setting *setting_members(const Setting *setting);

/* Words such as "from 0 to 1" or "one of fluid, request"; nothing if any value will do. */
void setting_describe_range(const Setting *setting, Text *words);
