-- +goose Up

ALTER TABLE cases ADD score REAL NOT NULL DEFAULT 0;
-- JSON: what a re-scan found, which the revision's audit does not have.
ALTER TABLE cases ADD findings TEXT;
-- A person escalated it, so only a senior reviewer may decide it.
ALTER TABLE cases ADD senior INTEGER NOT NULL DEFAULT 0;
ALTER TABLE cases ADD reports INTEGER NOT NULL DEFAULT 0;
ALTER TABLE cases ADD weight REAL NOT NULL DEFAULT 0; -- of the reports, at weighed_at
ALTER TABLE cases ADD weighed_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE cases ADD claimed_by TEXT NOT NULL DEFAULT '';

-- These four are NULL once a case is closed, so their indexes hold only open ones.
ALTER TABLE cases ADD place INTEGER;    -- in the queue; see casequeue.go
ALTER TABLE cases ADD cools_at INTEGER; -- when the reports are next weighed
ALTER TABLE cases ADD claimed_until INTEGER;
ALTER TABLE cases ADD digest BLOB;      -- shared by copies
UPDATE cases SET place = deadline WHERE closed_at = 0;
CREATE INDEX cases_queue ON cases (place) WHERE place IS NOT NULL;
CREATE INDEX cases_queue_scene ON cases (scene, place, id, deadline) WHERE place IS NOT NULL;
CREATE INDEX cases_cooling ON cases (cools_at) WHERE cools_at IS NOT NULL;
CREATE INDEX cases_claims ON cases (claimed_until) WHERE claimed_until IS NOT NULL;
CREATE INDEX cases_copies ON cases (digest) WHERE digest IS NOT NULL;

-- Who is not offered a revision's open case: they skipped it, or it is an appeal against them.
CREATE TABLE skips (
    item_id  INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    actor    TEXT    NOT NULL,
    ends_at  INTEGER NOT NULL,
    PRIMARY KEY (item_id, revision, actor)
) WITHOUT ROWID;

CREATE TABLE reports (
    id       INTEGER PRIMARY KEY CHECK (id > 0),
    item_id  INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    reader   TEXT    NOT NULL,
    reason   TEXT    NOT NULL,
    at       INTEGER NOT NULL
);
CREATE UNIQUE INDEX reports_reader ON reports (item_id, revision, reader);
CREATE INDEX reports_item ON reports (item_id, at);
