-- +goose Up
-- Times are microseconds since 1970. IDs are snowflakes.

CREATE TABLE items (
    id              INTEGER PRIMARY KEY CHECK (id > 0),
    version         INTEGER NOT NULL, -- guards every update
    scene           TEXT    NOT NULL,
    has_page        INTEGER NOT NULL,
    state           TEXT    NOT NULL, -- derived from the next five columns
    taken_down      INTEGER NOT NULL,
    revision        INTEGER NOT NULL, -- the latest
    outcome         TEXT    NOT NULL, -- of the latest revision
    live_revision   INTEGER NOT NULL, -- the approved one, or 0
    page_revision   INTEGER NOT NULL, -- the one whose page is stored, or 0
    reason          TEXT    NOT NULL, -- given with the latest decision
    publish_at      INTEGER NOT NULL, -- 0 for at once
    external_id     TEXT    NOT NULL,
    metadata        TEXT    NOT NULL,
    idempotency_key BLOB,             -- SHA-256 of the caller's key
    request_hash    BLOB,
    created_at      INTEGER NOT NULL,
    updated_at      INTEGER NOT NULL
);
CREATE UNIQUE INDEX items_idempotency ON items (idempotency_key) WHERE idempotency_key IS NOT NULL;

-- Content never changes, and is kept apart so that no update rewrites it.
CREATE TABLE revisions (
    item_id    INTEGER NOT NULL REFERENCES items,
    revision   INTEGER NOT NULL,
    title      TEXT    NOT NULL,
    author     TEXT    NOT NULL,
    format     TEXT    NOT NULL,
    media      TEXT    NOT NULL, -- JSON: the exact files, by digest
    body       TEXT    NOT NULL,
    created_at INTEGER NOT NULL,
    PRIMARY KEY (item_id, revision)
);

CREATE TABLE audits (
    item_id  INTEGER NOT NULL REFERENCES items,
    revision INTEGER NOT NULL,
    result   TEXT    NOT NULL, -- JSON: verdict, findings, checks, policy version
    PRIMARY KEY (item_id, revision)
) WITHOUT ROWID;

CREATE TABLE media (
    id         INTEGER PRIMARY KEY CHECK (id > 0),
    digest     TEXT    NOT NULL,
    type       TEXT    NOT NULL,
    size       INTEGER NOT NULL,
    created_at INTEGER NOT NULL
);

CREATE TABLE revision_media (
    media_id INTEGER NOT NULL REFERENCES media,
    item_id  INTEGER NOT NULL REFERENCES items,
    revision INTEGER NOT NULL,
    PRIMARY KEY (media_id, item_id, revision)
) WITHOUT ROWID;

CREATE TABLE cases (
    id        INTEGER PRIMARY KEY CHECK (id > 0),
    item_id   INTEGER NOT NULL REFERENCES items,
    revision  INTEGER NOT NULL,
    scene     TEXT    NOT NULL,
    kind      TEXT    NOT NULL,
    reason    TEXT    NOT NULL,
    opened_at INTEGER NOT NULL,
    closed_at INTEGER NOT NULL DEFAULT 0,
    closed_as TEXT    NOT NULL DEFAULT '', -- the type of the event that closed it
    closed_by TEXT    NOT NULL DEFAULT ''
);
CREATE INDEX cases_item ON cases (item_id);
CREATE INDEX cases_open ON cases (closed_at, id);
CREATE INDEX cases_open_scene ON cases (closed_at, scene, id);

CREATE TABLE events (
    seq      INTEGER PRIMARY KEY,
    item_id  INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    type     TEXT    NOT NULL,
    state    TEXT    NOT NULL,
    actor    TEXT    NOT NULL,
    reason   TEXT    NOT NULL,
    at       INTEGER NOT NULL
);
CREATE INDEX events_item ON events (item_id);

CREATE TABLE event_counter (seq INTEGER NOT NULL);
INSERT INTO event_counter VALUES (0);

CREATE TABLE jobs (
    id       INTEGER PRIMARY KEY CHECK (id > 0),
    version  INTEGER NOT NULL, -- rises with each claim and release
    kind     TEXT    NOT NULL,
    lane     TEXT    NOT NULL,
    item_id  INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    due_at   INTEGER,          -- while it runs, the end of its lease; NULL when dead
    node     INTEGER,          -- who holds the lease
    attempts INTEGER NOT NULL,
    crashes  INTEGER NOT NULL  -- attempts that never reported back
);
CREATE INDEX jobs_due ON jobs (lane, due_at);

CREATE TABLE job_failures (
    job_id  INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    attempt INTEGER NOT NULL,
    error   TEXT    NOT NULL,
    at      INTEGER NOT NULL,
    PRIMARY KEY (job_id, attempt)
) WITHOUT ROWID;

-- The leases on the node numbers in IDs.
CREATE TABLE nodes (
    number     INTEGER PRIMARY KEY,
    name       TEXT    NOT NULL, -- the same after a restart
    holder     TEXT    NOT NULL, -- new with every lease
    expires_at INTEGER NOT NULL
);

-- One row, of random names by which nodes know that they share their storage.
CREATE TABLE site (
    id    INTEGER PRIMARY KEY,
    name  TEXT    NOT NULL,
    store TEXT    NOT NULL
);
INSERT INTO site VALUES (1, '', '');
