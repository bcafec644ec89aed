-- What `tune` adds to a database. The runs of its candidates are of plans that stand in no slot.

CREATE TABLE stored_searches (
    revision_id INTEGER NOT NULL,
    search INTEGER NOT NULL,
    policy TEXT NOT NULL,
    params TEXT NOT NULL,
    metric TEXT NOT NULL,
    runs INTEGER NOT NULL,
    settings TEXT,
    warning TEXT,
    same_load INTEGER NOT NULL,
    PRIMARY KEY (revision_id, search)
) WITHOUT ROWID;

CREATE TABLE stored_candidates (
    revision_id INTEGER NOT NULL,
    search INTEGER NOT NULL,
    after_runs INTEGER NOT NULL,
    settings TEXT NOT NULL,
    runs INTEGER NOT NULL,
    estimate REAL,
    slo_violation REAL,
    over_budget INTEGER NOT NULL,
    chosen INTEGER NOT NULL,
    failure TEXT,
    PRIMARY KEY (revision_id, search, after_runs)
) WITHOUT ROWID;

CREATE VIEW searches AS
SELECT study, policy, params, metric, runs, settings, warning, same_load
FROM stored_revisions AS revision JOIN stored_searches ON revision_id = id
WHERE turn = (SELECT max(turn) FROM stored_revisions WHERE study = revision.study);

CREATE VIEW candidates AS
SELECT study, policy, params, candidate.settings, after_runs, candidate.runs, estimate,
       slo_violation, over_budget, chosen, failure
FROM stored_revisions AS revision JOIN stored_searches ON revision_id = id
JOIN stored_candidates AS candidate USING (revision_id, search)
WHERE turn = (SELECT max(turn) FROM stored_revisions WHERE study = revision.study);
