/* Hadoop's configuration: named values from XML files and from the study. */
#pragma once

#include "sim/yarn/words.h"

#define CAPACITY_PREFIX "yarn.scheduler.capacity."

typedef struct {
    const char *name, *value; /* as written */
    Origin origin;
    bool final, from_study;
    bool used; /* something has read it, or replaced it */
} Property;

/* The properties of one source, in order. Several Properties may share one list. */
typedef struct {
    Property *items;
    size_t count;
} PropertyList;

/* Each gives a PropertyList: from an XML file or a list of them, and from a map in the study. */
extern const SettingType setting_property_files;
extern const SettingType setting_properties;

/* The properties of one XML file, parsed once. NULL on an error. */
const PropertyList *property_file_parse(Reader *reader, const Input *file);

/* Warns of each property that nothing has read. One from the study is an error, unless Hadoop
 * knows it. */
bool property_list_report_unused(Reader *reader, const PropertyList *list);

/* The values in force. Reading goes on after a bad value, with the default in its place: the first
 * error stays in the reader, and `failed` tells of it. */
typedef struct {
    Reader *reader;
    Names *names;
    Property **in_force; /* by number in `names` */
    bool failed;
    Text key;
} Properties;

/* Later lists override earlier ones. It lives in the reader's arena. */
Properties *properties_combine(Reader *reader, const PropertyList *lists, size_t count);

/* The properties whose names begin alike. */
typedef struct {
    Properties *all;
    const char *prefix;
    const char *queue; /* that refusals name, or NULL */
} Scope;

/* The property, without marking it as used, or NULL. */
Property *scope_peek(Scope scope, const char *key);

/* With variables replaced, and trimmed. NULL if it is not set. */
const char *scope_text(Scope scope, const char *key);

double scope_number(Scope scope, const char *key, double fallback, double least, double most);
int64_t scope_integer(Scope scope, const char *key, int64_t fallback, double least, double most);
bool scope_flag(Scope scope, const char *key, bool fallback);

/* Milliseconds, or a duration with its unit. */
Time scope_duration(Scope scope, const char *key, Time fallback, Time least);

/* Both give the place of the property `key`, and the queue. `code` names the kind of refusal. */
void scope_refuse(Scope scope, const char *key, const char *code, const char *format, ...)
    PRINTF_LIKE(4);
void scope_warn(Scope scope, const char *key, const char *message);
