/* Writing runs to a database. A ledger only adds, and each call is one transaction, so that a kill,
 * a full disk or a second writer leaves every run either whole or absent. */
#pragma once

#include "sim/results/draft.h"
#include "sim/results/parcel.h"

typedef struct Ledger Ledger;

/* Creates the file if need be. `path` and `build` must outlast the ledger. `cancel` may be NULL. */
Ledger *ledger_open(const char *path, const Build *build, const Warnings *warnings,
                    const atomic_bool *cancel, Error *error);
void ledger_close(Ledger *ledger);

/* As draft_store(). */
bool ledger_enter(Ledger *ledger, const Draft *draft, bool afresh, int64_t *plan_ids, Error *error);

/* The number of the revision last entered, which another writer may since have followed. */
int ledger_revision(const Ledger *ledger);

/* Calls `visit` for each stored run of the draft. The label tells whether its steps are stored. */
typedef void RunVisitor(void *context, RunLabel run);
bool ledger_list(Ledger *ledger, const Draft *draft, const int64_t *plan_ids, RunVisitor *visit,
                 void *context, Error *error);

/* Commits runs and failures. A run that is already stored gains only the records that it lacks, and
 * only if its fingerprint is the same. */
bool ledger_add(Ledger *ledger, const Parcel *parcels, size_t count, const int64_t *plan_ids,
                Error *error);
