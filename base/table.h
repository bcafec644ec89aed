/* Rows of typed cells under declared columns: what a run records, and what a command prints. */
#pragma once

#include "base/arena.h"
#include "base/memory.h"
#include "base/rounding.h"

#include <stdint.h>

typedef enum { CELL_EMPTY, CELL_INTEGER, CELL_NUMBER, CELL_TEXT } CellKind;
typedef enum { BETTER_NEITHER, BETTER_HIGHER, BETTER_LOWER } Better;

typedef struct {
    const char *name; /* NULL ends a list of columns */
    CellKind kind;
    const char *unit; /* people see a "share" as a percentage */
    const char *meaning;
    Better better;
} Column;

typedef struct {
    CellKind kind;
    Rounding rounding; /* for people; if none is chosen, the usual one for the column's unit */
    union {
        int64_t integer;
        double number;
        const char *text;
    };
} Cell;

/* Set `columns` and leave the rest zero. Cells are added row by row, from left to right. */
typedef struct {
    const Column *columns;
    ARRAY(Cell) cells;
    Arena arena; /* holds the texts */
} Table;

size_t columns_count(const Column *columns);

void table_add_empty(Table *table);
void table_add_integer(Table *table, int64_t integer);
void table_add_number(Table *table, double number);  /* NAN is empty */
void table_add_text(Table *table, const char *text); /* copied; NULL is empty */

void table_add_rounded(Table *table, double number, Rounding rounding);

static inline void table_add_integer_if(Table *table, bool present, int64_t integer)
{
    array_push(&table->cells, (Cell){present ? CELL_INTEGER : CELL_EMPTY, .integer = integer});
}

size_t table_row_count(const Table *table);

/* Drops the rows and keeps the columns. */
void table_free(Table *table);
