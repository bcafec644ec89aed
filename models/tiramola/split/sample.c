#include "models/tiramola/split/sample.h"

#include "models/tiramola/states/lanes.h"

/* With more new members than this, in a sample of more than that, merging beats inserting each. */
enum { MOST_INSERTIONS = 2, MOST_WITHOUT_MERGING = 64 };

/* Room that the smaller side of a division has beyond its needs. */
enum { SPARE_ROWS = 4 };

void rows_free(RowStore *rows)
{
    array_free(&rows->cells);
    array_free(&rows->destinations);
    array_free(&rows->moved);
    arena_free(&rows->lists);
}

VECTORISED static void insert_member(LeafSample *sample, const RowStore *rows, size_t member)
{
    size_t width = rows->width;
    const int *members = sample->rows.items;
    for (size_t column = 0; column < (size_t)rows->splittable; column += LANES) {
        const double *cells = &rows->cells.items[column];
        Lanes newest = LANES_AT(&cells[members[member] * width]);
        MaskLanes not_above = {0};
        for (size_t i = 0; i < member; i++)
            not_above -= LANES_AT(&cells[members[i] * width]) <= newest;
        int32_t *order = &sample->order.items[column];
        IntLanes place = WHERE(not_above), rank = (IntLanes){0} + (int32_t)member, here = {0};
        for (int32_t *at = &order[member * width]; at > order; at -= width, rank -= 1) {
            IntLanes below = INT_LANES_AT(at - width), moves = rank > place;
            INT_LANES_AT(at) = (below & moves) | (here & ~moves);
            here = below;
        }
#pragma GCC unroll 4
        for (int i = 0; i < LANES; i++)
            order[place[i] * width + i] = (int32_t)member;
    }
}

/* `fresh` has room for the members that are not yet ranked. */
static void merge_members(LeafSample *sample, const RowStore *rows, int number, size_t ranked,
                          IndexedValue *fresh)
{
    RankedColumn column = sample_column(sample, rows, number);
    int32_t *order = &sample->order.items[number];
    size_t count = sample->rows.count - ranked;
    for (size_t i = 0; i < count; i++)
        fresh[i] = (IndexedValue){measurement_of(column, ranked + i), (int)(ranked + i)};
    indexed_sort(fresh, count);
    for (; count > 0; count--) {
        IndexedValue next = fresh[count - 1];
        for (; ranked > 0 && measurement_at(column, ranked - 1) > next.value; ranked--)
            order[(ranked + count - 1) * column.width] = member_at(column, ranked - 1);
        order[(ranked + count - 1) * column.width] = next.member;
    }
}

void sample_rank(LeafSample *sample, RowStore *rows)
{
    size_t count = sample->rows.count;
    size_t ranked = sample->order.count / rows->width;
    arena_reserve(&rows->lists, &sample->order, count * rows->width);
    sample->order.count = count * rows->width;
    if (count - ranked <= MOST_INSERTIONS || count <= MOST_WITHOUT_MERGING) {
        while (ranked < count)
            insert_member(sample, rows, ranked++);
        return;
    }
    IndexedValue *fresh = NEW_ARRAY(IndexedValue, count - ranked);
    for (int column = 0; column < rows->splittable; column++)
        merge_members(sample, rows, column, ranked, fresh);
    free(fresh);
}

void sample_sort(const LeafSample *sample, const RowStore *rows, int column, IndexedValue *sorted)
{
    RankedColumn ranked = sample_column(sample, rows, column);
    for (size_t rank = 0; rank < sample->rows.count; rank++)
        sorted[rank] = (IndexedValue){measurement_at(ranked, rank), member_at(ranked, rank)};
}

void sample_sort_scores(LeafSample *sample, RowStore *rows, const double *scores,
                        IndexedValue *sorted)
{
    size_t count = sample->rows.count, fresh = count - sample->by_score.count;
    for (int member = (int)sample->by_score.count; member < (int)count; member++)
        row_list_add(&sample->by_score, rows, member);
    int *order = sample->by_score.items;
    for (size_t i = 0; i < count; i++)
        sorted[i] = (IndexedValue){scores[order[i]], order[i]};
    indexed_sort_again(sorted, count, fresh);
    for (size_t i = 0; i < count; i++)
        order[i] = sorted[i].member;
}

/* Gives two lists their sizes after a division of the first. The larger takes over its room, so
 * that an entry moves to new room only when its list halves. */
static void share_room(RowList *list, RowList *upper, size_t uppers, size_t spare, Arena *arena)
{
    size_t lowers = list->count - uppers, room = 2 * ((uppers < lowers ? uppers : lowers) + spare);
    RowList whole = *list, part = {ARENA_ARRAY(arena, int, room), .capacity = room};
    *list = uppers < lowers ? whole : part;
    *upper = uppers < lowers ? part : whole;
    list->count = lowers;
    upper->count = uppers;
}

/* An entry's destination is twice its place on its own side, plus 1 if that is the upper one. */
void row_list_divide(RowList *list, RowList *upper, RowStore *rows, int offset, Split split)
{
    size_t count = list->count, width = rows->width, uppers = 0;
    if (count == 0)
        return;
    array_reserve(&rows->destinations, count);
    array_reserve(&rows->moved, count);
    uint32_t *destinations = rows->destinations.items;
    int *entries = list->items, *moved = rows->moved.items;
    const double *cells = rows_at(rows, offset);
    for (size_t i = 0; i < count; i++) {
        int row = entries[i - uppers] = moved[uppers] = entries[i];
        size_t up = split_sends_up(split, &cells[row * width]);
        destinations[i] = (uint32_t)(2 * (i - uppers) + up * (4 * uppers + 1 - 2 * i));
        uppers += up;
    }
    share_room(list, upper, uppers, SPARE_ROWS, &rows->lists);
    memmove(list->items, entries, list->count * sizeof *entries);
    memcpy(upper->items, moved, uppers * sizeof *moved);
}

static void divide_order(RowList *order, RowList *upper, RowStore *rows)
{
    size_t width = rows->width, columns = rows->splittable, uppers = 0;
    const uint32_t *destinations = rows->destinations.items;
    const RowList whole = *order;
    for (size_t member = 0; member < whole.count / width; member++)
        uppers += destinations[member] % 2;
    share_room(order, upper, uppers * width, width, &rows->lists);
    int *ends[METRIC_LIST_MOST][2]; /* by column and side */
    for (size_t column = 0; column < columns; column++) {
        ends[column][0] = &order->items[column];
        ends[column][1] = &upper->items[column];
    }
    for (const int *members = whole.items; members < whole.items + whole.count; members += width) {
        for (size_t column = 0; column < columns; column++) {
            uint32_t destination = destinations[members[column]];
            *ends[column][destination % 2] = (int)(destination / 2);
            ends[column][destination % 2] += width;
        }
    }
}

void sample_divide(LeafSample *sample, LeafSample *upper, RowStore *rows, Split split)
{
    sample->by_score.count = 0;
    row_list_divide(&sample->rows, &upper->rows, rows, 0, split);
    if (sample->order.count > 0)
        divide_order(&sample->order, &upper->order, rows);
}

bool sample_is_divided(const LeafSample *sample, const RowStore *rows, Split split)
{
    size_t uppers = 0;
    for (size_t i = 0; i < sample->rows.count; i++)
        uppers += split_sends_up(split, rows_at(rows, sample->rows.items[i]));
    return uppers > 0 && uppers < sample->rows.count;
}
