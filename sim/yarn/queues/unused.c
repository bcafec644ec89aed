/* Names each property that the simulator has not read, and says whether that matters. */
#include "sim/yarn/queues/properties.h"

#include <fnmatch.h>

typedef struct {
    const char *verdict;
    const char *const *patterns;
} Category;

static const char *const harmless[] = {
    "*.acl_*",
    "*.user-metrics.enable",
    "*.application.fail-fast",
    "*.schedule-asynchronously.*",
    "*.multi-node-*",
    "*.queue.auto.refresh.*",
    "*.node-locality-delay",
    "*.rack-locality-*",
    "*.per-node-heartbeat.*",
    "*.reservations-continue-look-all-nodes",
    "*.skip-allocate-on-nodes-with-reserved-containers",
    "*.nodemanagers.heartbeat-interval-ms",
    "yarn.federation.enabled",
    "yarn.federation.state-store.*",
    "*.cleaner.*",
    NULL,
};

static const char *const influential[] = {
    "*.queue-mappings*",
    "*.mapping-rule-*",
    "*priority-mappings*",
    "*.default-application-priority",
    "*.auto-create-child-queue.*",
    "*.leaf-queue-template.*",
    "*.auto-queue-creation-v2.*",
    "*.reservable",
    "*.reservation-*",
    "*.show-reservations-as-queues",
    "*.max-parallel-apps",
    "*-application-lifetime",
    "*.lazy-preemption-enabled",
    "*.ordering-policy.priority-utilization.*",
    "yarn.resource-types*",
    "*.intra-queue-preemption.*",
    "*.preemption-to-balance-queue-after-satisfied.*",
    "*select_based_on_reserved_containers",
    "*.additional_res_balance_based_on_reserved_containers",
    "*.conservative-drf",
    "yarn.federation.cache-ttl.secs",
    "yarn.federation.amrmproxy.subcluster.timeout.ms",
    "*.least-load-policy-selector.*",
    NULL,
};

static const char *const obsolete[] = {"mapred.capacity-scheduler.*", NULL};

enum { HARMLESS, INFLUENTIAL, OBSOLETE, UNKNOWN, CATEGORY_COUNT };

static const Category categories[CATEGORY_COUNT] = {
    [HARMLESS] = {"with no effect on capacity", harmless},
    [INFLUENTIAL] = {"so results may differ from Hadoop's", influential},
    [OBSOLETE] = {"as YARN ignores Hadoop 1's names", obsolete},
    [UNKNOWN] = {"as unknown to the scheduler"},
};

static int category_of(const char *name)
{
    for (int category = 0; category < UNKNOWN; category++)
        for (const char *const *pattern = categories[category].patterns; *pattern; pattern++)
            if (fnmatch(*pattern, name, 0) == 0)
                return category;
    return UNKNOWN;
}

static const char *short_name(const char *name)
{
    return name + (starts_with(name, CAPACITY_PREFIX) ? strlen(CAPACITY_PREFIX) : 0);
}

/* One warning for each category and file. */
static void flush(Reader *reader, const char *file, Text *names)
{
    for (int i = 0; i < CATEGORY_COUNT; i++) {
        if (names[i].length)
            warn_at(reader->warnings, (Origin){file}, "ignored, %s: %s", categories[i].verdict,
                    names[i].bytes);
        text_free(&names[i]);
    }
}

bool property_list_report_unused(Reader *reader, const PropertyList *list)
{
    static const char doubt[] = "no such property, or no such queue in a list of queues";
    Text names[CATEGORY_COUNT] = {0};
    const char *file = NULL;
    bool ok = true;
    for (size_t i = 0; ok && i < list->count; i++) {
        const Property *property = &list->items[i];
        if (property->used)
            continue;
        if (property->origin.file != file)
            flush(reader, file, names);
        file = property->origin.file;
        const char *name = short_name(property->name);
        bool shortened = property->from_study && !starts_with(name, "yarn.");
        int category =
            category_of(shortened ? arena_printf(reader->arena, ".%s", name) : property->name);
        if (category == UNKNOWN && property->from_study)
            ok = fail_at(reader->error, property->origin, "%s: %s", name, doubt);
        else if (category == UNKNOWN && starts_with(name, "root."))
            warn_at(reader->warnings, property->origin, "ignored %s: %s", name, doubt);
        else
            text_printf(&names[category], "%s%s", names[category].length ? ", " : "", name);
    }
    flush(reader, file, names);
    return ok;
}
