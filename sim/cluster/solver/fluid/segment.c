#include "sim/cluster/solver/fluid/segment.h"

#include "base/extremes.h"

bool segment_is_over(const Segment *segment, const Slice *next)
{
    return segment->until <= next->from || next->demand.rate != segment->reported.demand.rate;
}

void segment_start(Segment *segment, const Slice *slice, double most_s, const Backlogs *backlogs)
{
    segment->until = slice->from + from_seconds(lesser(most_s, LONGEST_SLICE_S));
    array_reserve(&segment->queues, backlogs->queues.count);
    array_reserve(&segment->copies, backlogs->queues.count);
    for (size_t i = 0; i < backlogs->queues.count; i++) {
        segment->queues.items[i] = backlogs->queues.items[i];
        segment->copies.items[i] = backlogs->queues.items[i].copies;
    }
    segment->departed = backlogs->departed;
    segment->reported = (Slice){slice->from, slice->from, slice->demand};
    scatter_start(&segment->scatter, slice->from);
}

void segment_rewind(const Segment *segment, Backlogs *backlogs, Slice *slice)
{
    slice->to = time_min(slice->to, segment->until);
    if (slice->from == segment->reported.from)
        return;
    for (size_t i = 0; i < backlogs->queues.count; i++)
        backlogs->queues.items[i] = segment->queues.items[i];
    backlogs->departed = segment->departed;
    slice->from = segment->reported.from;
}

void segment_end_at(Segment *segment, Time end, Slice *slice)
{
    slice->to = time_min(slice->to, time_max(end, segment->reported.to + 1));
    segment->until = slice->to;
}

/* The mean over the rest of a time, given those over the whole and over its first part, which is
 * `ratio` times as long as the rest. */
static double mean_of_rest(double whole, double first, double ratio)
{
    return greater(0, whole + (whole - first) * ratio);
}

static void take_rest_of_nodes(Segment *segment, NodeActivity *activity, size_t count, double ratio)
{
    array_reserve(&segment->activity, count);
    for (size_t i = 0; i < count; i++) {
        NodeActivity whole = activity[i], *first = &segment->activity.items[i];
        if (ratio > 0)
            activity[i] =
                (NodeActivity){whole.vm, mean_of_rest(whole.served_rate, first->served_rate, ratio),
                               mean_of_rest(whole.cpu_percent, first->cpu_percent, ratio),
                               mean_of_rest(whole.runnable, first->runnable, ratio)};
        *first = whole;
    }
}

CpuScatter segment_scatter(Segment *segment, double random_wait_s, NodeActivity *activity,
                           Slice *slice)
{
    return scatter_add(&segment->scatter, random_wait_s, activity, segment->copies.items, slice);
}

void segment_take_rest(Segment *segment, NodeActivity *activity, Slice *slice)
{
    Slice first = segment->reported;
    slice->latency_sum_s = greater(slice->latency_sum_s, first.latency_sum_s);
    segment->reported = *slice;
    double seconds = to_seconds(slice->to - first.to);
    take_rest_of_nodes(segment, activity, slice->node_count,
                       to_seconds(first.to - first.from) / seconds);
    slice->from = first.to;
    slice->offered = slice->demand.rate * seconds;
    slice->waiting = scatter_count(&segment->scatter, slice->waiting, slice->to);
    slice->served -= first.served;
    slice->dropped = greater(0, slice->dropped - first.dropped);
    slice->latency_sum_s -= first.latency_sum_s;
    slice->held_s = greater(0, slice->held_s - first.held_s);
    if (slice->served < 1e-14 * first.served) /* only rounding, which has no latency */
        slice->served = slice->latency_sum_s = 0;
}

void segment_free(Segment *segment)
{
    array_free(&segment->queues);
    array_free(&segment->copies);
    array_free(&segment->activity);
}
