/* What `tune` tried and chose, kept beside the revision that reports on it. A database has these
 * tables only once it has been tuned in. */
#pragma once

#include "sim/store/store.h"

typedef struct {
    const char *policy, *params; /* the swept values, without the case */
    const char *metric;
    int runs;
    const char *settings; /* as JSON; NULL if none were chosen */
    const char *warning;  /* or NULL */
    bool same_load;       /* it met load that the revision is scored on */
} StoredSearch;

typedef struct {
    const char *settings;
    int after_runs, runs;
    double estimate, violation; /* NAN where they do not apply */
    bool over_budget, chosen;
    const char *failure; /* or NULL */
} StoredCandidate;

/* Creates the tables and their views, unless the database has them. */
void searches_create(Database *database);

/* `file` is "main" or an attached one. */
bool searches_exist(Database *database, const char *file);

/* Those of a revision that did, or did not, meet load that it is scored on. */
int64_t searches_count(Database *database, int64_t revision_id, bool same_load);

/* Searches are numbered within their revision. One that is stored already stays as it is. */
void search_store(Database *database, int64_t revision_id, size_t number,
                  const StoredSearch *search, const StoredCandidate *candidates, size_t count);
