/* Keeps the results of formulas apart from when anyone looks at them.
 *
 * A segment lasts until the demand or the VMs change, or until the solver wants a new start. Each
 * of its slices is solved from the start of the segment, and what earlier slices reported is then
 * taken away. So a look adds nothing but rounding. */
#pragma once

#include "sim/cluster/model/scatter.h"
#include "sim/cluster/solver/backlogs.h"

/* Setting `until` to 0 ends it. */
typedef struct {
    Scatter scatter;
    Time until;     /* its latest end */
    Slice reported; /* from its start to the end of the last slice */

    /* Private. */
    ARRAY(WorkerQueue) queues;    /* at its start */
    Departed departed;            /* likewise */
    ARRAY(double) copies;         /* of each queue */
    ARRAY(NodeActivity) activity; /* as `reported` */
} Segment;

bool segment_is_over(const Segment *segment, const Slice *next);

/* It starts with the slice, and lasts for at most `most_s`. */
void segment_start(Segment *segment, const Slice *slice, double most_s, const Backlogs *backlogs);

/* Takes the backlogs and the start of the slice back to the start of the segment, and keeps the end
 * of the slice within it. */
void segment_rewind(const Segment *segment, Backlogs *backlogs, Slice *slice);

/* Ends it sooner than was foreseen, and with it a slice that was rewound. */
void segment_end_at(Segment *segment, Time end, Slice *slice);

/* Does scatter_add() for a slice that was rewound, with a node for each queue. */
CpuScatter segment_scatter(Segment *segment, double random_wait_s, NodeActivity *activity,
                           Slice *slice);

/* Given the means of a slice that was rewound, leaves its new part. */
void segment_take_rest(Segment *segment, NodeActivity *activity, Slice *slice);

void segment_free(Segment *segment);
