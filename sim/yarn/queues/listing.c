/* The table that `tirasim queues` prints. */
#include "sim/yarn/queues/capacity.h"

static const Column columns[] = {
    {"queue", CELL_TEXT},
    {"label", CELL_TEXT},
    {"capacity", CELL_NUMBER, "share"},
    {"absolute_capacity", CELL_NUMBER, "share"},
    {"maximum_capacity", CELL_NUMBER, "share"},
    {"absolute_maximum_capacity", CELL_NUMBER, "share"},
    {"min_memory_mb", CELL_INTEGER},
    {"min_vcores", CELL_INTEGER},
    {"max_memory_mb", CELL_INTEGER},
    {"max_vcores", CELL_INTEGER},
    {"state", CELL_TEXT},
    {"max_apps", CELL_INTEGER},
    {"am_limit_mb", CELL_INTEGER},
    {"user_limit_mb", CELL_INTEGER},
    {0},
};

static void add_share(Table *table, const QueueShare *share)
{
    const float fractions[] = {share->capacity, share->absolute_capacity, share->maximum_capacity,
                               share->absolute_maximum_capacity};
    for (size_t i = 0; i < COUNT_OF(fractions); i++)
        table_add_number(table, word_float_as_written(fractions[i]));
    table_add_integer(table, share->guaranteed.memory_mb);
    table_add_integer(table, share->guaranteed.vcores);
    table_add_integer(table, share->maximum.memory_mb);
    table_add_integer(table, share->maximum.vcores);
}

/* The child limit on an idle cluster. `shares` is by queue. */
static Resource idle_limit(const Calculator *calculator, const QueueSpec *queue,
                           const QueueShare *shares)
{
    if (!queue->parent)
        return calculator->total;
    return whole_min(calculator, shares[queue->number].maximum,
                     round_down(calculator, idle_limit(calculator, queue->parent, shares)));
}

static void add_limits(Table *table, const Calculator *calculator, const QueueSpec *leaf, int label,
                       const QueueShare *shares)
{
    const QueueShare *share = &shares[leaf->number];
    Resource limit = idle_limit(calculator, leaf, shares);
    Resource user = round_up(calculator, queue_user_ceiling(calculator, leaf, share));
    table_add_integer(table, queue_master_limit(calculator, leaf, label, share, limit).memory_mb);
    table_add_integer(table, least_of(user.memory_mb, share->maximum.memory_mb));
}

/* A row for each queue and partition. `totals` is by label. */
static void add_rows(const QueueTree *tree, const Resource *totals, const Warnings *warnings,
                     Table *table)
{
    int count = tree->queue_count, labels = queue_tree_label_count(tree);
    QueueShare *all = NEW_ARRAY(QueueShare, labels * count);
    float *largest = NEW_ARRAY(float, count);
    for (int label = 0; label < labels; label++) {
        queue_shares_compute(tree, label, totals[label], &all[label * count],
                             is_nothing(totals[label]) ? NULL : warnings);
        for (int i = 0; i < count; i++)
            largest[i] = fmaxf(largest[i], all[label * count + i].absolute_capacity);
    }
    table->columns = columns;
    for (int row = 0; row < labels * count; row++) {
        int label = row / count;
        const QueueSpec *queue = tree->queues[row % count];
        table_add_text(table, queue->path);
        table_add_text(table, label ? tree->labels->list.items[label] : NULL);
        add_share(table, &all[row]);
        table_add_text(table, queue->stopped ? "STOPPED" : "RUNNING");
        if (queue->leaf) {
            Calculator calculator = {tree->dominant, totals[label], tree->least_allocation};
            table_add_integer(table, queue_app_limits(tree, queue, largest[queue->number]).queue);
            add_limits(table, &calculator, queue, label, &all[label * count]);
        }
        while (table->cells.count % columns_count(columns))
            table_add_empty(table);
    }
    free(largest);
    free(all);
}

bool yarn_list_queues(Reader *reader, const Node *files, const Node *properties, List partitions,
                      Table *table)
{
    PropertyList lists[2] = {0};
    if (!setting_read(reader, &(Setting){.type = &setting_property_files}, files, &lists[0]) ||
        (properties &&
         !setting_read(reader, &(Setting){.type = &setting_properties}, properties, &lists[1])))
        return false;
    const YarnPartition *given = partitions.items;
    Names *labels = word_set(reader->arena);
    names_add(labels, "");
    for (size_t i = 0; i < partitions.count; i++)
        names_add(labels, given[i].label);
    Properties *all = properties_combine(reader, lists, COUNT_OF(lists));
    const QueueTree *tree = queue_tree_read(all, labels);
    if (!tree || !properties_report_unused(all, &lists[0]) ||
        !properties_report_unused(all, &lists[1]))
        return false;
    Resource *totals = ARENA_ARRAY(reader->arena, Resource, labels->list.count);
    for (size_t i = 0; i < partitions.count; i++)
        totals[names_find(labels, given[i].label)] = given[i].total;
    add_rows(tree, totals, reader->warnings, table);
    return true;
}
