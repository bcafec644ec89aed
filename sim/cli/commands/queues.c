#include "sim/cli/command.h"
#include "sim/yarn/resource.h"
#include "sim/yarn/words.h"

static bool read_amount(Call *call, const char *option, const char *text, int64_t *amount)
{
    double number = 0;
    if (!text || !parse_number(text, &number) || number < 0 || number > MOST_CLUSTER_AMOUNT ||
        number != floor(number))
        return fail(call->reader.error, "%s, in whole numbers from 0 to %g", option,
                    MOST_CLUSTER_AMOUNT);
    *amount = (int64_t)number;
    return true;
}

static bool read_label(Call *call, const char *text, YarnPartition *partition)
{
    static const char usage[] = "--label takes NAME=MB:VCORES";
    Arena *arena = call->reader.arena;
    partition->label = word_next(arena, &text, '=');
    const char *memory = word_next(arena, &text, ':');
    return read_amount(call, usage, partition->label[0] ? memory : NULL,
                       &partition->total.memory_mb) &&
           read_amount(call, usage, text, &partition->total.vcores);
}

static bool read_partitions(Call *call, List *list)
{
    static const char usage[] = "give the unlabelled nodes' total as --memory MB --vcores N";
    YarnPartition *all = ARENA_ARRAY(call->reader.arena, YarnPartition, call->options.count + 1);
    *list = (List){all, 1};
    all->label = "";
    bool ok = read_amount(call, usage, call_option(call, "memory"), &all->total.memory_mb) &&
              read_amount(call, usage, call_option(call, "vcores"), &all->total.vcores);
    Words labels = call_words(call, "label");
    for (size_t i = 0; ok && i < labels.count; i++)
        ok = read_label(call, labels.items[i], &all[list->count++]);
    return ok;
}

/* Each --set is one property, whose dots are part of its name. */
static const Node *read_properties(Call *call)
{
    Arena *arena = call->reader.arena;
    const Node *map = arena_copy(arena, &(Node){NODE_MAP}, sizeof(Node));
    Words sets = call_words(call, "set");
    for (size_t i = 0; i < sets.count; i++) {
        const char *value = sets.items[i];
        const char *name = word_next(arena, &value, '=');
        if (!value) {
            error_set(call->reader.error, (Origin){0}, "--set takes PROPERTY=VALUE, not '%s'",
                      name);
            return NULL;
        }
        map = node_with(arena, map, name, node_scalar(arena, value, (Origin){"--set"}));
    }
    return map;
}

static bool list_queues(Call *call, Table *table)
{
    List partitions;
    const Node *properties = read_properties(call);
    return properties && read_partitions(call, &partitions) &&
           yarn_list_queues(&call->reader, call_operand_list(call), properties, partitions, table);
}

static bool list_study_policies(Call *call, const char *path, Table *table)
{
    Reader *reader = &call->reader;
    const Node *study = inputs_yaml(reader->inputs, path, reader->error);
    if (!study || !(study = call_apply_sets(call, study)))
        return false;
    const YarnSettings *settings = NULL;
    if (!node_get(node_get(study, "yarn"), "federation"))
        return fail_at(reader->error, (Origin){path}, "this study has no yarn.federation");
    if (!setting_read(reader, &(Setting){.type = &setting_yarn}, node_get(study, "yarn"),
                      &settings))
        return false;
    yarn_list_policies(settings, table);
    return true;
}

static bool list_policies(Call *call, Table *table)
{
    const char *path = call->operands[0], *ending = word_last_component(path);
    if (call->operand_count > 1)
        return fail(call->reader.error, "--policies takes one file");
    const Input *file = inputs_file(call->reader.inputs, path, call->reader.error);
    if (!file)
        return false;
    table->columns = format_is_exact(call->format) ? yarn_federation_policy_columns
                                                   : yarn_federation_policy_headings;
    if (same_text(ending, "yaml") || same_text(ending, "yml") || strstr(file->bytes, "\"yarn\""))
        return list_study_policies(call, path, table);
    return yarn_list_policy_file(&call->reader, file, table);
}

static Status perform(Call *call)
{
    Table table = {0};
    bool ok =
        call_option(call, "policies") ? list_policies(call, &table) : list_queues(call, &table);
    if (ok)
        format_table(&table, call->format, stdout);
    table_free(&table);
    return ok ? STATUS_OK : STATUS_BAD_INPUT;
}

static const Option options[] = {
    {"memory", 0, "MB", "the memory of all nodes without a label, in MiB"},
    {"vcores", 0, "N", "their vcores"},
    {"label", 0, "NAME=MB:N", "the same for the nodes of one label; may be repeated"},
    {"set", 0, "KEY=VALUE", "override a property, as in root.a.capacity=30; may be repeated"},
    {"policies", 0, NULL, "print the federation policies in FILE instead"},
    FORMAT_OPTION,
    {0},
};

const Command queues_command = {
    "queues",
    "FILE...",
    1,
    INT_MAX,
    "Show every YARN queue's capacities and limits.",
    "FILE is capacity-scheduler.xml, after yarn-site.xml if there is one. Capacities are "
    "percentages,\nor in CSV and JSON fractions.\n"
    "min_ and max_ are the guarantee and the maximum. On an idle cluster a leaf's masters may "
    "hold\n"
    "am_limit_mb together, and one user is refused beyond user_limit_mb.\n\n"
    "With --policies, FILE is a study, or has policies in Hadoop's JSON or one-line form.",
    options,
    perform,
};
