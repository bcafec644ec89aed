/* One queue's own properties, and what it inherits. */
#include "sim/yarn/queues/reading.h"

const char *const ordering_names[] = {"fifo", "fair", "utilization", "priority-utilization", NULL};

static void read_state(Scope scope, QueueSpec *queue)
{
    static const char *const states[] = {"RUNNING", "STOPPED", NULL};
    bool inherited = queue->parent && queue->parent->stopped;
    const char *text = scope_text(scope, "state");
    int state = text ? word_position(states, text) : inherited;
    if (state < 0)
        scope_refuse(scope, "state", "state", "state must be RUNNING or STOPPED, not '%s'", text);
    else if (inherited && !state)
        scope_refuse(scope, "state", "state", "it is RUNNING while its parent is STOPPED");
    queue->stopped = state > 0;
}

static void read_access(Scope scope, const QueueTree *tree, QueueSpec *queue)
{
    const QueueSpec *parent = queue->parent;
    const char *list = scope_text(scope, LABELS_KEY);
    bool inherits = !list || !parent;
    queue->any_label = !parent || (inherits && parent->any_label);
    for (const char *name; !inherits && (name = word_next(scope.all->reader->arena, &list, ','));) {
        int label = names_find(tree->labels, name); /* all but "*" are there */
        if (label < 0 ? !parent->any_label : !parent->labels[label].accessible)
            scope_refuse(scope, LABELS_KEY, "label_access",
                         "it lists the label '%s', which its parent may not use", name);
        else if (label < 0)
            queue->any_label = true;
        else
            queue->labels[label].accessible = true;
    }
    for (int label = 0; label < queue_tree_label_count(tree); label++)
        if (!label || queue->any_label || (inherits && parent && parent->labels[label].accessible))
            queue->labels[label].accessible = true;
}

static bool has_parents_labels(const QueueTree *tree, const QueueSpec *queue)
{
    for (int label = 0; label < queue_tree_label_count(tree); label++)
        if (queue->parent->labels[label].accessible && !queue->labels[label].accessible)
            return false;
    return queue->any_label || !queue->parent->any_label;
}

static void read_default_label(Scope scope, const QueueTree *tree, QueueSpec *queue)
{
    static const char key[] = "default-node-label-expression";
    const char *name = scope_text(scope, key);
    int label = name ? names_find(tree->labels, name) : 0;
    if (!name && queue->parent && has_parents_labels(tree, queue))
        label = queue->parent->default_label;
    if (label < 0 || (queue->leaf && !queue->labels[label].accessible))
        scope_refuse(scope, key, "default_label", "its default label '%s' is not among its %s",
                     name ? name : "", LABELS_KEY);
    else
        queue->default_label = label;
}

static void read_ordering(Scope scope, QueueSpec *queue)
{
    static const char key[] = "ordering-policy";
    const char *name = scope_text(scope, key);
    int ordering = queue->parent ? (int)queue->parent->ordering : ORDER_UTILIZATION;
    if (queue->leaf)
        ordering = ORDER_FIFO;
    if (name && queue->leaf &&
        (same_text(name, "fifo-with-partitions") || same_text(name, "fifo-for-pending-apps")))
        scope_warn(scope, key, "is treated as fifo, so results may differ from Hadoop's");
    else if (name)
        ordering = word_position(ordering_names, name);

    bool for_leaves = ordering == ORDER_FIFO || ordering == ORDER_FAIR;
    if (for_leaves && !queue->leaf)
        scope_refuse(scope, key, "ordering_policy",
                     "ordering-policy '%s' is for leaf queues. Older releases of Hadoop ignored it "
                     "on a parent; deleting the line is the cure",
                     name);
    else if (ordering < 0 || for_leaves != queue->leaf)
        scope_refuse(scope, key, "ordering_policy", "ordering-policy must be %s, not '%s'",
                     queue->leaf ? "fifo or fair" : "utilization or priority-utilization", name);
    else
        queue->ordering = ordering;
    queue->size_based_weight =
        scope_flag(scope, "ordering-policy.fair.enable-size-based-weight", false);
    queue->priority = (int)scope_integer(scope, "priority", 0, -INT_MAX, INT_MAX);
}

static void check_user_weights(Scope scope, const QueueSpec *leaf)
{
    float most = 100 / leaf->user_percent;
    for (const QueueSpec *queue = leaf; queue; queue = queue->parent) {
        for (const UserWeight *entry = queue->user_weights; entry; entry = entry->next) {
            bool out_of_range = entry->weight < 0 || entry->weight > most;
            if (out_of_range && queue_user_weight(leaf, entry->user) == entry->weight)
                scope_refuse(scope, "minimum-user-limit-percent", "user_weight",
                             "the weight of user '%s' must be from 0 to %g (100 / "
                             "minimum-user-limit-percent), not %g",
                             entry->user, most, entry->weight);
        }
    }
}

/* The queue's value, or else the global one of the same name. */
static float own_or_global(Scope scope, const char *key, double fallback, double least, double most)
{
    double global = scope_number((Scope){scope.all, CAPACITY_PREFIX}, key, fallback, least, most);
    return (float)scope_number(scope, key, global, least, most);
}

static void read_limits(Scope scope, QueueSpec *queue)
{
    queue->most_apps = (int)scope_integer(scope, "maximum-applications", -1, -INT_MAX, INT_MAX);
    queue->user_percent = own_or_global(scope, "minimum-user-limit-percent", 100, 0, 1e4);
    queue->user_factor = own_or_global(scope, "user-limit-factor", 1, -1, INT_MAX + 1.0);
    if (queue->user_factor < 0 && queue->user_factor != -1)
        scope_refuse(scope, "user-limit-factor", "bad_value",
                     "user-limit-factor must be -1, or 0 or more");
    if (queue->leaf)
        check_user_weights(scope, queue);
}

void queue_read_values(Properties *properties, const QueueTree *tree, QueueSpec *queue)
{
    static const char master_key[] = "maximum-am-resource-percent";
    Scope scope = queue_scope(properties, tree, queue, 0);
    read_access(scope, tree, queue);
    read_default_label(scope, tree, queue);
    float master_share = own_or_global(scope, master_key, 0.1, 0, 1e4);
    for (int label = 0; label < queue_tree_label_count(tree); label++) {
        QueueLabel *own = &queue->labels[label];
        own->master_share = master_share;
        if (!own->configured)
            continue;
        Scope labelled = queue_scope(properties, tree, queue, label);
        queue_read_capacities(labelled, tree, queue, label);
        own->master_share = (float)scope_number(labelled, master_key, master_share, 0, 1e4);
    }
    queue_read_allocation(scope, tree, queue);
    read_state(scope, queue);
    read_ordering(scope, queue);
    read_limits(scope, queue);
    queue->allows_zero_sum = scope_flag(scope, "allow-zero-capacity-sum", false);
    queue->preemptable =
        !scope_flag(scope, "disable_preemption", queue->parent && !queue->parent->preemptable);
}
