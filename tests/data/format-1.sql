-- A database in format 1, cut down to a few columns. Every later build must open it; do not update it.
PRAGMA application_id = 1416196705;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE stored_builds (
    id INTEGER PRIMARY KEY,
    digest TEXT NOT NULL,
    version TEXT NOT NULL,
    sources TEXT NOT NULL,
    compiler TEXT NOT NULL,
    libraries TEXT NOT NULL,
    libm TEXT NOT NULL,
    cpu TEXT NOT NULL,
    UNIQUE (digest, libm, cpu)
);
INSERT INTO "stored_builds" VALUES(1,'8d36bf4047e4ca9cd59b2e7ae2fc7550','0.1.0','900962a74071fe4b9d037a193e8133f7665a0b32201f076908790cd7973d1ee0','GNU 12.2.0 -O2','built with expat 2.5.0, fyaml 0.7.12, gsl 2.7.1, jansson 2.14, muparser 2.3.3, sqlite 3.40.1, xxhash 0.8.1, zlib 1.2.13; running with expat_2.5.0, fyaml 0.7.12, gsl 2.7.1, jansson 2.14, muparser 2.3.3 (Release) (20220122; 64BIT; RELEASE; ASCII; OPENMP)','glibc 2.36','x86_64+fma');
CREATE TABLE stored_contents (
    digest TEXT NOT NULL,
    piece INTEGER NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (digest, piece)
);
INSERT INTO "stored_contents" VALUES('d1601abd0c4bcaee7e2c932c4ce1e6ff',0,X'7B7265706C69636174696F6E733A20322C206C6F61643A207B636F6E7374616E743A203930307D2C20636C75737465723A207B70726F66696C653A20696465616C2C20766D733A207B696E697469616C3A20312C206D696E3A20312C206D61783A20317D7D2C20636F6E74726F6C3A207B696E74657276616C3A2033306D7D2C206576616C756174653A207B6475726174696F6E3A2031687D2C20706F6C69636965733A207B66697865643A207B6D6F64656C3A207374617469637D7D7D0A');
CREATE TABLE stored_failures (
    plan_id INTEGER NOT NULL,
    replication INTEGER NOT NULL,
    attempt INTEGER NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (plan_id, replication, attempt)
) WITHOUT ROWID;
CREATE TABLE stored_inputs (
    revision_id INTEGER NOT NULL,
    name TEXT NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (revision_id, name)
);
INSERT INTO "stored_inputs" VALUES(1,'first.yaml','d1601abd0c4bcaee7e2c932c4ce1e6ff');
CREATE TABLE stored_plans (
    id INTEGER PRIMARY KEY,
    key BLOB NOT NULL,
    owner_id INTEGER NOT NULL,
    UNIQUE (key, owner_id)
);
INSERT INTO "stored_plans" VALUES(1,X'AF962F710C842CE8ABFDEB8BB4B3BB38',0);
CREATE TABLE stored_points (
    revision_id INTEGER NOT NULL,
    point INTEGER NOT NULL,
    params TEXT NOT NULL,
    PRIMARY KEY (revision_id, point)
) WITHOUT ROWID;
INSERT INTO "stored_points" VALUES(1,0,'{}');
CREATE TABLE stored_policies (
    revision_id INTEGER NOT NULL,
    policy INTEGER NOT NULL,
    name TEXT NOT NULL,
    model TEXT NOT NULL,
    PRIMARY KEY (revision_id, policy)
) WITHOUT ROWID;
INSERT INTO "stored_policies" VALUES(1,0,'fixed','static');
CREATE TABLE stored_recordings (
    plan_id INTEGER NOT NULL,
    replication INTEGER NOT NULL,
    PRIMARY KEY (plan_id, replication)
) WITHOUT ROWID;
INSERT INTO "stored_recordings" VALUES(1,0);
CREATE TABLE stored_results (
    plan_id INTEGER NOT NULL,
    replication INTEGER NOT NULL,
    build_id INTEGER NOT NULL,
    fingerprint INTEGER NOT NULL, "reward" REAL, "vm_hours" REAL,
    PRIMARY KEY (plan_id, replication)
) WITHOUT ROWID;
INSERT INTO "stored_results" VALUES(1,0,1,-4995474698296119739,100.0,1.0);
INSERT INTO "stored_results" VALUES(1,1,1,-4995474698296119739,100.0,1.0);
CREATE TABLE stored_revisions (
    id INTEGER PRIMARY KEY,
    study TEXT NOT NULL,
    number INTEGER NOT NULL,
    turn INTEGER NOT NULL,
    digest TEXT NOT NULL,
    created TEXT NOT NULL,
    build_id INTEGER NOT NULL,
    file TEXT NOT NULL, -- the name of the input that is the study
    sets TEXT NOT NULL, -- a JSON array of KEY=VALUE
    seed INTEGER NOT NULL,
    replications INTEGER NOT NULL,
    records_all INTEGER NOT NULL,
    UNIQUE (study, number)
);
INSERT INTO "stored_revisions" VALUES(1,'first',1,1,'32bd4240006e18b2b296c91a20fb8540','2027-01-01T04:16:23Z',1,'first.yaml','[]',1,2,0);
CREATE TABLE stored_slots (
    revision_id INTEGER NOT NULL,
    point INTEGER NOT NULL,
    policy INTEGER NOT NULL,
    plan_id INTEGER NOT NULL,
    leads INTEGER NOT NULL,
    PRIMARY KEY (revision_id, point, policy)
) WITHOUT ROWID;
INSERT INTO "stored_slots" VALUES(1,0,0,1,1);
CREATE TABLE stored_steps (plan_id INTEGER NOT NULL, replication INTEGER NOT NULL, "time_s" REAL, "vms" INTEGER);
INSERT INTO "stored_steps" VALUES(1,0,1800.0,1);
INSERT INTO "stored_steps" VALUES(1,0,3600.0,1);
CREATE VIEW revisions AS
SELECT study, number AS revision,
       turn = (SELECT max(turn) FROM stored_revisions WHERE study = revision.study) AS shown,
       created, file, sets, replications,
       CASE WHEN seed < 0 THEN printf('%llu', seed) ELSE seed END AS seed, -- text from 2^63 on
       (SELECT CAST(bytes AS TEXT) FROM stored_inputs JOIN stored_contents USING (digest)
        WHERE revision_id = revision.id AND name = revision.file) AS text,
       version, sources, compiler, libraries, libm, cpu
FROM stored_revisions AS revision JOIN stored_builds AS build ON build.id = build_id;
CREATE VIEW failures AS
SELECT revision.study AS study, policy.name AS policy, point.params AS params, run.replication AS replication,
lower(hex(substr(plan.key, 1, 8))) || '-' || run.replication || CASE plan.owner_id WHEN 0 THEN '' ELSE '-' || plan.owner_id END AS run, "message"
FROM (SELECT id, study, number, replications, records_all FROM stored_revisions AS revision WHERE turn = (SELECT max(turn) FROM stored_revisions WHERE study = revision.study)) AS revision
CROSS JOIN (SELECT revision_id, point AS place, policy AS rank, plan_id AS id, leads FROM stored_slots) AS slot ON slot.revision_id = revision.id
CROSS JOIN (SELECT revision_id, policy AS rank, name FROM stored_policies) AS policy ON policy.revision_id = revision.id AND policy.rank = slot.rank
CROSS JOIN stored_points AS point ON point.revision_id = revision.id AND point.point = slot.place
CROSS JOIN stored_plans AS plan ON plan.id = slot.id
CROSS JOIN stored_failures AS run ON run.plan_id = slot.id AND run.replication < revision.replications
WHERE NOT EXISTS (SELECT 1 FROM stored_results WHERE plan_id = run.plan_id AND replication = run.replication) AND NOT EXISTS (SELECT 1 FROM stored_failures WHERE plan_id = run.plan_id AND replication = run.replication AND attempt > run.attempt);
CREATE VIEW all_failures AS
SELECT revision.study AS study, revision.number AS revision, policy.name AS policy, point.params AS params, run.replication AS replication,
lower(hex(substr(plan.key, 1, 8))) || '-' || run.replication || CASE plan.owner_id WHEN 0 THEN '' ELSE '-' || plan.owner_id END AS run, "message"
FROM (SELECT id, study, number, replications, records_all FROM stored_revisions AS revision WHERE 1) AS revision
CROSS JOIN (SELECT revision_id, point AS place, policy AS rank, plan_id AS id, leads FROM stored_slots) AS slot ON slot.revision_id = revision.id
CROSS JOIN (SELECT revision_id, policy AS rank, name FROM stored_policies) AS policy ON policy.revision_id = revision.id AND policy.rank = slot.rank
CROSS JOIN stored_points AS point ON point.revision_id = revision.id AND point.point = slot.place
CROSS JOIN stored_plans AS plan ON plan.id = slot.id
CROSS JOIN stored_failures AS run ON run.plan_id = slot.id AND run.replication < revision.replications
WHERE NOT EXISTS (SELECT 1 FROM stored_results WHERE plan_id = run.plan_id AND replication = run.replication) AND NOT EXISTS (SELECT 1 FROM stored_failures WHERE plan_id = run.plan_id AND replication = run.replication AND attempt > run.attempt);
CREATE INDEX stored_steps_by_run ON stored_steps (plan_id, replication);
COMMIT;
