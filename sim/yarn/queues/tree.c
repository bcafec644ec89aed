/* Look-ups in a finished tree. It is built in reading.c. */
#include "sim/yarn/queues/tree.h"

const QueueSpec *queue_tree_find_leaf(const QueueTree *tree, const char *name, Error *why)
{
    int number = names_find(tree->paths, name);
    int short_name = number < 0 ? names_find(tree->short_names, name) : -1;
    if (short_name >= 0)
        number = tree->short_owners[short_name];
    if (number >= 0 && tree->queues[number]->plan)
        return tree->queues[number]->first_child;
    if (number >= 0 && tree->queues[number]->leaf)
        return tree->queues[number];
    if (number >= 0)
        error_set(why, (Origin){0}, "%s is not a leaf queue", tree->queues[number]->path);
    else if (short_name >= 0)
        error_set(why, (Origin){0}, "several queues are called '%s'; give the full path", name);
    else
        error_set(why, (Origin){0}, "there is no queue '%s'", name);
    return NULL;
}

bool queue_shape(const QueueTree *tree, const QueueSpec *leaf, Resource size, const char *label,
                 ContainerShape *shape, Error *why)
{
    shape->label = label ? names_find(tree->labels, label) : leaf->default_label;
    if (shape->label < 0)
        return fail(why, "there is no node label '%s'", label);
    if (!leaf->labels[shape->label].accessible)
        return fail(why, "%s may not use the label '%s' (" LABELS_KEY ")", leaf->path, label);
    if (!each_within(size, leaf->most_allocation))
        return fail(why,
                    "a container of %s is above the maximum allocation of %s, %s "
                    "(yarn.scheduler.maximum-allocation-mb and -vcores)",
                    resource_text(size, true).text, leaf->path,
                    resource_text(leaf->most_allocation, true).text);
    Calculator calculator = {tree->dominant, .step = tree->least_allocation};
    size = round_up(&calculator, each_max(size, calculator.step));
    shape->size = each_min(size, leaf->most_allocation);
    if (!tree->dominant)
        shape->size.vcores = 1;
    return true;
}

float queue_user_weight(const QueueSpec *leaf, const char *user)
{
    for (const QueueSpec *queue = leaf; queue; queue = queue->parent)
        for (const UserWeight *entry = queue->user_weights; entry; entry = entry->next)
            if (same_text(entry->user, user))
                return entry->weight;
    return 1;
}

Resource queue_configured_maximum(const QueueSpec *queue, int label)
{
    for (; queue; queue = queue->parent) {
        Resource maximum = capacity_amount(&queue->labels[label].maximum);
        if (maximum.memory_mb > 0)
            return maximum;
    }
    return (Resource){0};
}
