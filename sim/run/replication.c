#include "sim/run/replication.h"

#include "sim/run/scores.h"

int world_stretch_count(const World *world)
{
    return world->evaluate.stretch_count;
}

World world_on_stretch(const World *world, int index)
{
    World copy = *world;
    copy.evaluate.from += index * load_stretches(world->load).length;
    copy.evaluate.first_stretch += index;
    copy.evaluate.stretch_count = 1;
    return copy;
}

/* What a Fisher-Yates shuffle of the numbers below `count` puts at `place`. It follows that place
 * back through the swaps, so that the work does not grow with `count`. */
static int shuffled(int count, int place, Seed seed)
{
    int *swapped_with = NEW_ARRAY(int, place + 1);
    Stream stream = stream_of(seed);
    for (int i = 0; i <= place; i++)
        swapped_with[i] = i + (int)stream_below(&stream, count - i);
    int chosen = swapped_with[place];
    for (int i = place - 1; i >= 0; i--)
        chosen = swapped_with[i] == chosen ? i : chosen;
    free(swapped_with);
    return chosen;
}

static bool scored_load_varies(const World *world)
{
    return world_stretch_count(world) > 1 || load_has_chance(world->load);
}

const World *world_of_replication(const World *world, const RunRequest *request, Arena *arena)
{
    const Load *training_load = world->train.load;
    if (world->kind != WORLD_CLUSTER ||
        !(scored_load_varies(world) || (training_load && load_has_chance(training_load))))
        return world;
    int count = world_stretch_count(world);
    Seed order = seed_named(seed_of_replication(request->seed, 0), "stretches");
    int met = (int)ceil(count * world->evaluate.stretch_share);
    World drawn = count
                      ? world_on_stretch(world, shuffled(count, request->replication % met, order))
                      : *world;

    Seed seed = seed_of_replication(request->seed, request->replication);
    Time from = drawn.evaluate.from, training = world->train.length.duration;
    DrawnSpan span = {training_load ? from : from - training, from,
                      from + world->evaluate.length.duration};
    drawn.load = load_draw(world->load, seed_named(seed, "load"), span, arena);
    if (training_load)
        drawn.train.load = load_draw(training_load, seed_named(seed, "training load"),
                                     (DrawnSpan){0, 0, time_max(1, training)}, arena);
    return arena_copy(arena, &drawn, sizeof drawn);
}

void replication_describe(const World *world, const World *drawn, Outcome *outcome)
{
    if (world->kind != WORLD_CLUSTER)
        return;
    outcome->scores[SCORE_VARIED_LOAD] = scored_load_varies(world);
    outcome->scores[SCORE_STRETCH] =
        world_stretch_count(world) ? (double)drawn->evaluate.first_stretch : NAN;
}
