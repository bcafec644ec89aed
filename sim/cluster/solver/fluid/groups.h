/* Lets one queue stand for many workers, so that a step costs the same at any size.
 *
 * Under random routing and round robin, a group is a run of equal workers in the same state. Where
 * the routing pools the workers, they are one group of average ones, except that newcomers are a
 * group of their own for as long as they hold much less than the others. */
#pragma once

#include "sim/cluster/model/pool.h"
#include "sim/cluster/solver/backlogs.h"

typedef struct {
    Backlogs backlogs;     /* a queue for each group, the oldest first */
    ARRAY(Worker) workers; /* as last set */
    Pool pool;             /* if the routing pools them */
    Sharing sharing;       /* likewise, in this segment */
    ARRAY(int) failed;     /* VMs of a pool, since the workers were set */
} Groups;

/* These two do as SolverType says. */
void groups_set_workers(Groups *groups, const Worker *workers, size_t count);
void groups_end_worker(Groups *groups, int vm, bool failed);

/* Joins workers that are routed to regardless of what they hold. */
void groups_join_equals(Groups *groups);

/* Joins the groups of a pool that have drawn level, or would with `more` requests at the emptiest,
 * and sets their shares and their average worker. Returns the seconds for which the shares hold. */
double groups_balance(Groups *groups, double rate, double more);

/* Between them, these turn the activity of the slice's groups into that of each worker, or into
 * their mean. Equal workers are taken apart first, so that scatter can move each of them. */
void groups_report_each_equal(const Groups *groups, NodeActivity *nodes, Slice *slice);
void groups_report(const Groups *groups, NodeActivity *nodes, Slice *slice);

void groups_free(Groups *groups);
