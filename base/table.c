#include "base/table.h"

#include <math.h>
#include <string.h>

size_t columns_count(const Column *columns)
{
    size_t count = 0;
    while (columns[count].name)
        count++;
    return count;
}

void table_add_empty(Table *table)
{
    array_push(&table->cells, (Cell){.kind = CELL_EMPTY});
}

void table_add_integer(Table *table, int64_t integer)
{
    array_push(&table->cells, (Cell){CELL_INTEGER, .integer = integer});
}

void table_add_number(Table *table, double number)
{
    table_add_rounded(table, number, (Rounding){0});
}

void table_add_rounded(Table *table, double number, Rounding rounding)
{
    array_push(&table->cells,
               (Cell){isnan(number) ? CELL_EMPTY : CELL_NUMBER, rounding, .number = number});
}

void table_add_text(Table *table, const char *text)
{
    const char *copy = text ? arena_text(&table->arena, text) : NULL;
    array_push(&table->cells, (Cell){copy ? CELL_TEXT : CELL_EMPTY, .text = copy});
}

size_t table_row_count(const Table *table)
{
    size_t width = table->columns ? columns_count(table->columns) : 0;
    return width ? table->cells.count / width : 0;
}

void table_free(Table *table)
{
    array_free(&table->cells);
    arena_free(&table->arena);
}
