/* Series as rows: the cells of some columns of text say which series a row belongs to. */
#pragma once

#include "base/names.h"
#include "sim/load/table/series_set.h"

enum { MOST_SERIES = 1000000 };

typedef struct {
    int index; /* in the layout */
    Names labels;
    ARRAY(int) of_row; /* the number of each row's label */
} LabelColumn;

/* Without columns, as when zeroed, all rows are one series. */
typedef ARRAY(LabelColumn) RowLabels;

/* Notes the labels of the current row. */
void row_labels_add(RowLabels *columns, const Rows *rows);

/* Takes a set in which each series has a sample for every row, and splits each by those columns
 * whose labels overlap in time or include `wanted`. Others only name the phases of a series. The
 * set then points into the columns. */
bool row_labels_split(RowLabels *columns, const char *wanted, SeriesSet *set);

void row_labels_free(RowLabels *columns);
