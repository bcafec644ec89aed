/* A table of counts or rates over time. */
#pragma once

#include "sim/load/recording.h"
#include "sim/load/table/rows.h"

bool load_table_read(Rows *rows, const TableOptions *options, const Warnings *warnings,
                     Recording *recording, Error *error);
