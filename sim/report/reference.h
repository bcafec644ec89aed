/* The reference manual, as tables made from the declarations of settings, engines and columns. */
#pragma once

#include "base/table.h"
#include "models/engine.h"

/* Each returns a table for the caller to free. */

/* Every key within `tables`, which ends in NULL, with `prefix` before it. */
Table reference_settings(const Setting *const *tables, const char *prefix);

/* One setting under the given path, and every key within it. */
Table reference_setting(const Setting *setting, const char *path);

/* `lists` and each list in it end in NULL. */
Table reference_engines(const EngineType *const *const *lists);

Table reference_metrics(void);

/* The columns of `results`, or of a recorded view. */
Table reference_scores(void);
Table reference_columns(const Column *columns);
