#include "sim/core/events.h"

#include "sim/core/random.h"
#include "tests/support/support.h"

typedef ARRAY(int64_t) Log;

static void note(void *log, int64_t subject)
{
    array_push((Log *)log, subject);
}

static void ties_go_by_rank_then_by_scheduling(void **state)
{
    Events events = {0};
    Log log = {0};
    events_schedule(&events, 5, RANK_OBSERVATION, note, &log, 3);
    events_schedule(&events, 5, RANK_CHANGE, note, &log, 1);
    events_schedule(&events, 5, RANK_CHANGE, note, &log, 2);
    events_schedule(&events, 4, RANK_OBSERVATION, note, &log, 0);
    events_schedule(&events, 7, RANK_CHANGE, note, &log, 4);
    events_run_until(&events, 6);
    assert_int_equal(log.count, 4);
    assert_memory_equal(log.items, ((int64_t[]){0, 1, 2, 3}), 4 * sizeof(int64_t));
    assert_int_equal(events.now, 6);
    assert_int_equal(events_next_time(&events), 7);
    array_free(&log);
    events_free(&events);
}

static void a_stale_id_cancels_nothing(void **state)
{
    Events events = {0};
    Log log = {0};
    EventId first = events_schedule(&events, 1, RANK_CHANGE, note, &log, 0);
    events_run_until(&events, 1);
    EventId second = events_schedule(&events, 2, RANK_CHANGE, note, &log, 1);
    events_cancel(&events, first);
    events_cancel(&events, (EventId){0});
    assert_false(events_pending(&events, first));
    assert_true(events_pending(&events, second));
    array_free(&log);
    events_free(&events);
}

static void random_events_run_in_order_unless_cancelled(void **state)
{
    enum { COUNT = 5000 };
    static EventId ids[COUNT];
    static bool cancelled[COUNT];
    Events events = {0};
    Log log = {0};
    Stream stream = {1};
    size_t remaining = COUNT;
    for (uint32_t i = 0; i < COUNT; i++) {
        Time time = stream_below(&stream, 100);
        ids[i] = events_schedule(&events, time, RANK_CHANGE, note, &log, time * COUNT + i);
        uint32_t victim = stream_below(&stream, i + 1);
        events_cancel(&events, ids[victim]);
        remaining -= !cancelled[victim];
        cancelled[victim] = true;
    }
    events_run_until(&events, 100);
    assert_int_equal(log.count, remaining);
    for (size_t i = 0; i < log.count; i++) {
        assert_false(cancelled[log.items[i] % COUNT]);
        assert_true(i == 0 || log.items[i - 1] < log.items[i]);
    }
    array_free(&log);
    events_free(&events);
}

enum { PLAYERS = 200 };

/* Each player has one event at most, of which a plain list keeps track. */
typedef struct {
    Events events;
    Stream stream;
    EventId ids[PLAYERS];
    Time due[PLAYERS];
    int turns;
} Game;

static Time earliest_due(const Game *game)
{
    Time earliest = TIME_NEVER;
    for (int i = 0; i < PLAYERS; i++) {
        assert_int_equal(events_pending(&game->events, game->ids[i]), game->due[i] != TIME_NEVER);
        earliest = time_min(earliest, game->due[i]);
    }
    return earliest;
}

static void take_turn(void *context, int64_t player)
{
    Game *game = context;
    Events *events = &game->events;
    assert_int_equal(events->now, game->due[player]);
    game->due[player] = TIME_NEVER;
    assert_true(events->now <= earliest_due(game));
    for (uint32_t moves = ++game->turns < 3000 ? 2 + stream_below(&game->stream, 3) : 0; moves > 0;
         moves--) {
        assert_int_equal(events_next_time(events), earliest_due(game));
        uint32_t other = stream_below(&game->stream, PLAYERS);
        events_cancel(events, game->ids[other]);
        game->due[other] = events->now + stream_below(&game->stream, 50);
        game->ids[other] =
            events_schedule(events, game->due[other], other % 3, take_turn, game, other);
    }
    assert_int_equal(events_next_time(events), earliest_due(game));
}

static void a_running_event_may_schedule_cancel_and_look_ahead(void **state)
{
    Game game = {.stream = {2}};
    for (int i = 0; i < PLAYERS; i++) {
        game.due[i] = i;
        game.ids[i] = events_schedule(&game.events, i, RANK_CHANGE, take_turn, &game, i);
    }
    events_run_until(&game.events, HOUR);
    assert_true(game.turns > 3000);
    assert_int_equal(earliest_due(&game), TIME_NEVER);
    assert_int_equal(events_next_time(&game.events), TIME_NEVER);
    events_free(&game.events);
}

RUN_TESTS(TEST(ties_go_by_rank_then_by_scheduling), TEST(a_stale_id_cancels_nothing),
          TEST(random_events_run_in_order_unless_cancelled),
          TEST(a_running_event_may_schedule_cancel_and_look_ahead))
