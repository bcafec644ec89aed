/* The observations that a tree engine keeps, and the samples of them that belong to its leaves. */
#pragma once

#include "base/arena.h"
#include "models/tiramola/states/tree.h"
#include "models/tiramola/stats/significance.h"

enum { MOST_ROWS = 100000000 };

/* Set the first two, and leave the rest zero. */
typedef struct {
    int width, splittable; /* as in the RowLayout */
    int count;
    ARRAY(double) cells;
    ARRAY(uint32_t) destinations; /* of the entries of the last list divided */
    ARRAY(int) moved;             /* room for those that go up */
    Arena lists;                  /* holds every RowList and LeafSample of these rows */
} RowStore;

void rows_free(RowStore *rows);

static inline double *rows_at(const RowStore *rows, int row)
{
    return &rows->cells.items[(size_t)row * rows->width];
}

/* Returns the new row, to be filled. */
static inline double *rows_add(RowStore *rows)
{
    array_reserve(&rows->cells, (size_t)(rows->count + 1) * rows->width);
    return rows_at(rows, rows->count++);
}

static inline bool rows_check_room(const RowStore *rows, Error *error)
{
    return rows->count < MOST_ROWS ||
           fail(error, "the engine has reached its limit of %d stored observations", MOST_ROWS);
}

typedef ARRAY(int) RowList;

static inline void row_list_add(RowList *list, RowStore *rows, int row)
{
    arena_push(&rows->lists, list, row);
}

/* Moves each entry for which a split sends the row `offset` after it up into the empty `upper`. */
void row_list_divide(RowList *list, RowList *upper, RowStore *rows, int offset, Split split);

/* Empty when zeroed, and freed with its RowStore's `lists`. A member is a position in `rows`. */
typedef struct {
    RowList rows; /* oldest first */

    /* For each rank, a row with the member that has it in each splittable column, ties being in
     * order of age. It covers the first members only, and is extended on demand. */
    RowList order;

    RowList by_score; /* the first members, in the order that their scores last had */
} LeafSample;

/* Brings `order` up to date. */
void sample_rank(LeafSample *sample, RowStore *rows);

/* One column of a ranked sample. */
typedef struct {
    const int32_t *order;
    const int *rows;
    const double *cells;
    size_t width;
    int number;
} RankedColumn;

static inline RankedColumn sample_column(const LeafSample *sample, const RowStore *rows, int column)
{
    return (RankedColumn){&sample->order.items[column], sample->rows.items,
                          &rows->cells.items[column], rows->width, column};
}

static inline int member_at(RankedColumn column, size_t rank)
{
    return column.order[rank * column.width];
}

static inline double measurement_of(RankedColumn column, size_t member)
{
    return column.cells[column.rows[member] * column.width];
}

static inline double measurement_at(RankedColumn column, size_t rank)
{
    return measurement_of(column, member_at(column, rank));
}

/* The measurements of a ranked sample in one column, in rising order. */
void sample_sort(const LeafSample *sample, const RowStore *rows, int column, IndexedValue *sorted);

/* The members' scores in rising order. Quick while they change little from call to call. */
void sample_sort_scores(LeafSample *sample, RowStore *rows, const double *scores,
                        IndexedValue *sorted);

/* Moves the members that a split sends up into the empty sample `upper`. Both stay ranked. */
void sample_divide(LeafSample *sample, LeafSample *upper, RowStore *rows, Split split);

/* Whether a split has members on both sides. */
bool sample_is_divided(const LeafSample *sample, const RowStore *rows, Split split);
