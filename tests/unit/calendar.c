#include "sim/cluster/solver/event/calendar.h"

#include "sim/core/random.h"
#include "tests/support/support.h"

/* Some at once, many alike, and a few that are laps of the ring away. */
static double draw_delay_s(Stream *stream)
{
    double uniform = stream_uniform(stream);
    return uniform < 0.1 ? 0 : uniform < 0.4 ? 1 : pow(stream_uniform(stream), -0.7) - 1;
}

static void it_keeps_the_order_of_a_heap_as_it_grows_and_shrinks(void **state)
{
    static const double horizons_s[] = {0, 1e-2, 1, 1e3};
    for (size_t i = 0; i < COUNT_OF(horizons_s); i++) {
        Stream stream = stream_of(seed_numbered((Seed){0}, i));
        Calendar calendar = {horizons_s[i]};
        PendingHeap heap = {0};
        double now_s = 0;
        for (int step = 0; step < 20000; step++) {
            double share_of_pushes = step % 10000 < 4000 ? 0.7 : 0.3;
            if (heap.count == 0 || stream_uniform(&stream) < share_of_pushes) {
                double due_s = now_s + draw_delay_s(&stream);
                calendar_push(&calendar, due_s);
                pending_push(&heap, (Pending){due_s});
            } else {
                calendar_pop(&calendar);
                now_s = pending_pop(&heap).due;
            }
            assert_true(calendar_soonest_s(&calendar) == pending_soonest(&heap));
        }
        calendar_free(&calendar);
        array_free(&heap);
    }
}

RUN_TESTS(TEST(it_keeps_the_order_of_a_heap_as_it_grows_and_shrinks))
