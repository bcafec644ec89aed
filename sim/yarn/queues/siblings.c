/* What legacy mode demands of the children of one parent. */
#include "sim/yarn/queues/reading.h"

static const float sum_tolerance = 0.0005F;

/* The set of AmountKinds that a queue uses in any partition. A percentage of 0 counts as none. */
static unsigned forms_of(const QueueTree *tree, const QueueSpec *queue)
{
    unsigned forms = 0;
    for (int label = 0; label < queue_tree_label_count(tree); label++) {
        Amount amount = queue->labels[label].capacity.of[MEMORY];
        if (amount.kind != AMOUNT_UNSET && (amount.kind != AMOUNT_PERCENT || amount.value > 0))
            forms |= 1U << amount.kind;
    }
    return forms;
}

static bool has_form(unsigned forms, AmountKind kind)
{
    return forms & (1U << kind);
}

static void check_absolute_throughout(Properties *properties, const QueueTree *tree,
                                      const QueueSpec *queue)
{
    for (int label = 0; label < queue_tree_label_count(tree); label++)
        if (queue->labels[label].configured &&
            !capacity_is_absolute(&queue->labels[label].capacity))
            scope_refuse(queue_scope(properties, tree, queue, label), "capacity", "mixed_modes",
                         "its capacity is absolute in some partitions only");
}

/* `where` is empty, or names the label. */
static void check_amounts(Scope scope, const QueueTree *tree, const QueueSpec *parent, int label,
                          const char *where)
{
    Resource sum = {0}, own = capacity_amount(&parent->labels[label].capacity);
    for (const QueueSpec *child = parent->first_child; child; child = child->next_sibling)
        sum = plus(sum, capacity_amount(&child->labels[label].capacity));
    if (!is_nothing(own) && exceeds(&(Calculator){tree->dominant}, sum, own))
        scope_refuse(scope, "queues", "children_above_parent",
                     "its children's capacities%s add up to %s, more than its own %s", where,
                     resource_text(sum, true).text, resource_text(own, true).text);
}

static void check_percentages(Scope scope, const QueueTree *tree, const QueueSpec *parent,
                              int label, const char *where)
{
    float sum = 0;
    for (const QueueSpec *child = parent->first_child; child; child = child->next_sibling)
        sum += (float)child->labels[label].capacity.of[MEMORY].value / 100;
    bool none = sum <= sum_tolerance, whole = fabsf(1 - sum) <= sum_tolerance;
    bool must_match = !parent->allows_zero_sum && !has_form(forms_of(tree, parent), AMOUNT_WEIGHT);
    bool has_some = parent->labels[label].capacity.of[MEMORY].value > 0;
    if (!none && !whole)
        scope_refuse(scope, "queues", "children_sum",
                     "its children's capacities%s add up to %g, not 100", where, 100 * sum);
    else if (must_match && none && has_some)
        scope_refuse(scope, "queues", "children_zero",
                     "its children's capacities%s are all 0, and allow-zero-capacity-sum is false",
                     where);
    else if (must_match && whole && !has_some)
        scope_refuse(scope, "queues", "parent_zero",
                     "its capacity%s is 0 while its children's add up to 100, and "
                     "allow-zero-capacity-sum is false",
                     where);
}

void queue_check_children(Properties *properties, const QueueTree *tree, const QueueSpec *parent)
{
    Scope scope = queue_scope(properties, tree, parent, 0);
    unsigned forms = 0;
    for (const QueueSpec *child = parent->first_child; child; child = child->next_sibling) {
        forms |= forms_of(tree, child);
        if (has_form(forms_of(tree, child), AMOUNT_ABSOLUTE))
            check_absolute_throughout(properties, tree, child);
    }
    bool absolute = has_form(forms, AMOUNT_ABSOLUTE);
    if (__builtin_popcount(forms) > 1)
        scope_refuse(scope, "queues", "mixed_modes",
                     "its children mix percentages, weights or absolute amounts, which needs %s",
                     CAPACITY_PREFIX "legacy-queue-mode.enabled to be false");
    else if (parent->parent && absolute != has_form(forms_of(tree, parent), AMOUNT_ABSOLUTE))
        scope_refuse(scope, "queues", "mixed_modes",
                     "its capacity and its children's must all be absolute, or none of them");

    for (int label = 0; label < queue_tree_label_count(tree); label++) {
        if (!parent->labels[label].configured || has_form(forms, AMOUNT_WEIGHT))
            continue;
        const char *where = label ? arena_printf(properties->reader->arena, " for the label '%s'",
                                                 tree->labels->list.items[label])
                                  : "";
        (absolute ? check_amounts : check_percentages)(scope, tree, parent, label, where);
    }
}
