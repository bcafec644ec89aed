#include "models/tiramola/settlement.h"

typedef struct {
    int row;
    bool was_good; /* at the last rank test */
} Unsettled;

/* What the last rank test found in a column. */
typedef struct {
    double apart; /* the pairs that tell the groups apart */
    double longest_tie;
} Separation;

/* Groups are numbered bad (0) and good (1). */
struct Settlement {
    size_t settled_at; /* the size of the sample then */
    size_t members;    /* that are settled or listed as unsettled */
    RowGroup *settled[2];
    RowList witnesses[2]; /* of the settled that end in each leaf, the one nearest to the pivot */
    ARRAY(Unsettled) unsettled;

    size_t tested_at;         /* the size of the sample at the last rank test; 0 if that is void */
    Separation separations[]; /* by column */
};

Settlement *settlement_create(const Splitter *splitter)
{
    int width = splitter->rows.width;
    Settlement *settlement = allocate(1, sizeof *settlement + width * sizeof(Separation));
    for (int good = 0; good < 2; good++)
        settlement->settled[good] = allocate(1, group_size(width));
    return settlement;
}

void settlement_destroy(Settlement *settlement)
{
    if (!settlement)
        return;
    for (int good = 0; good < 2; good++) {
        free(settlement->settled[good]);
        array_free(&settlement->witnesses[good]);
    }
    array_free(&settlement->unsettled);
    free(settlement);
}

/* A distance from the pivot within which lie about √n of n members: the least among √n of them. */
static double unsettling_distance(const RowList *rows, const Scoring *scoring)
{
    double distance = INFINITY;
    for (size_t i = 0; i < rows->count; i += (size_t)sqrt((double)rows->count))
        distance = lesser(distance, fabs(score_of(scoring, rows->items[i]) - scoring->pivot));
    return distance;
}

static void settle(Settlement *self, const Splitter *splitter, const RowList *rows,
                   const Scoring *scoring)
{
    double distance = unsettling_distance(rows, scoring);
    int *places = NEW_ARRAY(int, 2 * (size_t)scoring->leaves); /* in `witnesses`, plus 1 */
    self->settled_at = self->members = rows->count;
    self->settled[0]->count = self->settled[1]->count = 0;
    self->tested_at = self->unsettled.count = 0;
    self->witnesses[0].count = self->witnesses[1].count = 0;
    for (size_t i = 0; i < rows->count; i++) {
        int row = rows->items[i];
        if (fabs(score_of(scoring, row) - scoring->pivot) < distance) {
            array_push(&self->unsettled, (Unsettled){row});
            continue;
        }
        bool good = is_good(scoring, row);
        group_add(self->settled[good], rows_at(&splitter->rows, row), splitter->rows.width);
        RowList *witnesses = &self->witnesses[good];
        int *place = &places[2 * scoring->steps[row + 1].leaf + good];
        if (*place == 0) {
            array_push(witnesses, row);
            *place = (int)witnesses->count;
        }
        int *witness = &witnesses->items[*place - 1];
        if ((scoring->steps[row].reward < scoring->steps[*witness].reward) == good)
            *witness = row;
    }
    free(places);
}

static bool is_still_settled(const Settlement *self, const RowList *rows, const Scoring *scoring)
{
    size_t newer = rows->count - self->settled_at;
    bool holds = newer * newer < 8 * self->settled_at;
    for (int good = 0; good < 2; good++)
        for (size_t i = 0; holds && i < self->witnesses[good].count; i++)
            holds = is_good(scoring, self->witnesses[good].items[i]) == good;
    return holds;
}

/* Fills the splitter's pair. Returns how many members have changed sides since the last rank test.
 */
static double form_groups(const Settlement *self, Splitter *splitter, const Scoring *scoring)
{
    for (int good = 0; good < 2; good++)
        memcpy(splitter->pair[good], self->settled[good], group_size(splitter->rows.width));
    size_t newer = self->members - self->tested_at, crossed = 0;
    for (size_t i = 0; i < self->unsettled.count; i++) {
        Unsettled member = self->unsettled.items[i];
        bool good = is_good(scoring, member.row);
        group_add(splitter->pair[good], rows_at(&splitter->rows, member.row), splitter->rows.width);
        crossed += good != member.was_good && i + newer < self->unsettled.count;
    }
    return (double)crossed;
}

/* A member that crosses tells at most as many more pairs apart as there are members, and a new one
 * as many as the other group has. */
static bool last_rank_test_holds(const Settlement *self, const Splitter *splitter, double crossed)
{
    const Judge *judge = &splitter->settings->judge;
    const RowGroup *bad = splitter->pair[0], *good = splitter->pair[1];
    double newer = (double)(self->members - self->tested_at);
    double further = crossed * (double)self->tested_at + newer * greater(bad->count, good->count);
    bool holds = self->tested_at > 0;
    for (int column = 0; holds && column < splitter->settings->columns.splittable; column++) {
        Separation last = self->separations[column];
        holds = !column_varies(bad, good, column, splitter->rows.width) ||
                !ranks_may_reach(judge->test, bad->count, good->count,
                                 bad->count * good->count - (last.apart + further),
                                 last.longest_tie + newer, judge->hopeless);
    }
    return holds;
}

/* Returns whether any column is significant. */
static bool test_ranks(Settlement *self, Splitter *splitter, LeafSample *sample,
                       const Scoring *scoring)
{
    const RowGroup *bad = splitter->pair[0], *good = splitter->pair[1];
    splitter_reserve(splitter, self->members);
    for (size_t i = 0; i < self->members; i++)
        splitter->groups[i] = is_good(scoring, sample->rows.items[i]);
    for (size_t i = 0; i < self->unsettled.count; i++)
        self->unsettled.items[i].was_good = is_good(scoring, self->unsettled.items[i].row);
    self->tested_at = self->members;
    bool significant = false;
    for (int column = 0; column < splitter->settings->columns.splittable; column++) {
        self->separations[column] = (Separation){0, (double)self->members};
        if (!column_varies(bad, good, column, splitter->rows.width))
            continue;
        Evidence evidence = rank_groups(splitter, bad, good, sample, column);
        self->separations[column] =
            (Separation){bad->count * good->count - evidence.overlap,
                         pooled_longest_tie(splitter->by_measurement, self->members)};
        significant |= judge_accepts(&splitter->settings->judge, evidence);
    }
    return significant;
}

bool settlement_rules_out(Settlement *self, Splitter *splitter, LeafSample *sample,
                          const Scoring *scoring)
{
    if (!is_still_settled(self, &sample->rows, scoring))
        settle(self, splitter, &sample->rows, scoring);
    while (self->members < sample->rows.count)
        array_push(&self->unsettled, (Unsettled){sample->rows.items[self->members++]});
    double crossed = form_groups(self, splitter, scoring);
    const RowGroup *bad = splitter->pair[0], *good = splitter->pair[1];
    if (lesser(bad->count, good->count) < splitter->settings->min_measurements)
        return true;
    if (test_uses_ranks(splitter->settings->stat_test))
        return last_rank_test_holds(self, splitter, crossed) ||
               !test_ranks(self, splitter, sample, scoring);
    return !split_between_groups(splitter, bad, good, NULL, &(Split){0});
}
