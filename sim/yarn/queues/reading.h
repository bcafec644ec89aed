/* The steps of queue_tree_read(). Each refuses through the scope. */
#pragma once

#include "sim/yarn/queues/tree.h"

/* The properties of a queue in one partition. */
Scope queue_scope(Properties *properties, const QueueTree *tree, const QueueSpec *queue, int label);

/* A queue's own values. Its parent's have been read. */
void queue_read_values(Properties *properties, const QueueTree *tree, QueueSpec *queue);

/* A queue's capacity and maximum in one partition. */
void queue_read_capacities(Scope scope, const QueueTree *tree, QueueSpec *queue, int label);

/* The largest container that a queue grants. */
void queue_read_allocation(Scope scope, const QueueTree *tree, QueueSpec *queue);

/* Legacy mode's rules for siblings. */
void queue_check_children(Properties *properties, const QueueTree *tree, const QueueSpec *parent);
