/* Hadoop's configuration: named values from XML files and from the study. */
#pragma once

#include "sim/yarn/words.h"

enum { XML_MOST_BYTES = 64 << 20 };

#define CAPACITY_PREFIX "yarn.scheduler.capacity."

/* How a warning ends if what it names would matter in Hadoop. */
#define MAY_DIFFER "so results may differ from Hadoop's"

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

/* Warns of each property in `list` that nothing has read, unless it has its stock value or concerns
 * only the daemons. One from the study is an error, unless it is a known setting of the scheduler.
 * `all` are those in force beside it. */
bool properties_report_unused(Properties *all, const PropertyList *list);
