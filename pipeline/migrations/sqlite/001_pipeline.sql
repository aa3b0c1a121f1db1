-- +goose Up
-- Times are microseconds since 1970. IDs are snowflakes.

-- ==== Items ====

-- A deleted item keeps its row, for its events and its idempotency key.
CREATE TABLE items (
    id              INTEGER PRIMARY KEY CHECK (id > 0),
    version         INTEGER NOT NULL, -- guards every update
    scene           TEXT    NOT NULL,
    author          TEXT    NOT NULL,
    has_page        INTEGER NOT NULL,
    state           TEXT    NOT NULL, -- derived from the next six columns
    deleted         INTEGER NOT NULL DEFAULT 0,
    taken_down      INTEGER NOT NULL,
    revision        INTEGER NOT NULL, -- the latest
    outcome         TEXT    NOT NULL, -- of the latest revision
    live_revision   INTEGER NOT NULL, -- the approved one, or 0
    page_revision   INTEGER NOT NULL, -- the one whose page is stored, or 0
    publish_at      INTEGER NOT NULL, -- 0 for at once
    created_at      INTEGER NOT NULL,
    updated_at      INTEGER NOT NULL,
    idempotency_key BLOB,             -- SHA-256 of the caller's key
    request_hash    BLOB,
    external_id     TEXT    NOT NULL,
    reason          TEXT    NOT NULL, -- given with the latest decision
    metadata        TEXT    NOT NULL
);
CREATE UNIQUE INDEX items_idempotency ON items (idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE INDEX items_state ON items (state);
CREATE INDEX items_scene ON items (scene, deleted);
CREATE INDEX items_author ON items (author);
CREATE INDEX items_external ON items (external_id) WHERE external_id <> '';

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

-- The frames of videos in which findings were seen.
CREATE TABLE evidence (
    item_id INTEGER NOT NULL REFERENCES items,
    id      TEXT NOT NULL, -- a digest of jpeg
    jpeg    BLOB NOT NULL,
    PRIMARY KEY (item_id, id)
);

-- ==== Media ====

-- The bytes of the uploads with one digest. A row whose uses are 0 is on its way out.
CREATE TABLE files (
    id     INTEGER PRIMARY KEY,
    digest TEXT    NOT NULL,
    uses   INTEGER NOT NULL
);
CREATE INDEX files_digest ON files (digest);
CREATE INDEX files_uses ON files (uses);

-- An upload.
CREATE TABLE media (
    id         INTEGER PRIMARY KEY CHECK (id > 0),
    file_id    INTEGER NOT NULL,
    digest     TEXT    NOT NULL,
    type       TEXT    NOT NULL,
    size       INTEGER NOT NULL,
    uses       INTEGER NOT NULL DEFAULT 0, -- the revisions that name it
    created_at INTEGER NOT NULL
);
CREATE INDEX media_uses ON media (uses);

CREATE TABLE revision_media (
    media_id INTEGER NOT NULL REFERENCES media,
    item_id  INTEGER NOT NULL REFERENCES items,
    revision INTEGER NOT NULL,
    PRIMARY KEY (media_id, item_id, revision)
) WITHOUT ROWID;
CREATE INDEX revision_media_item ON revision_media (item_id);

-- One row: the key that signs links to media.
CREATE TABLE link_key (
    id     INTEGER PRIMARY KEY,
    secret TEXT NOT NULL
);

-- ==== Admission ====

-- What an author or a token has sent in the minute before ends_at.
CREATE TABLE rates (
    subject BLOB PRIMARY KEY,
    used    INTEGER NOT NULL,
    ends_at INTEGER NOT NULL
) WITHOUT ROWID;

-- Submissions from the queue that can never be accepted.
CREATE TABLE refused_tasks (
    id         INTEGER PRIMARY KEY,
    digest     BLOB NOT NULL UNIQUE, -- of task_id and payload
    task_id    TEXT NOT NULL,
    type       TEXT NOT NULL,
    error      TEXT NOT NULL,
    size       INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    payload    BLOB NOT NULL
);

-- ==== Review ====

-- A piece of work for a person.
CREATE TABLE cases (
    id            INTEGER PRIMARY KEY CHECK (id > 0),
    item_id       INTEGER NOT NULL REFERENCES items,
    revision      INTEGER NOT NULL,
    scene         TEXT    NOT NULL,
    kind          TEXT    NOT NULL,
    reason        TEXT    NOT NULL,
    job_id        INTEGER NOT NULL, -- the dead job behind it, or 0
    score         REAL    NOT NULL,
    opened_at     INTEGER NOT NULL,
    deadline      INTEGER NOT NULL,
    escalated     INTEGER NOT NULL,
    senior        INTEGER NOT NULL, -- a person escalated it, so only a senior reviewer may decide it
    reports       INTEGER NOT NULL,
    weight        REAL    NOT NULL, -- of the reports, at weighed_at
    weighed_at    INTEGER NOT NULL,
    claimed_by    TEXT    NOT NULL DEFAULT '',
    closed_at     INTEGER NOT NULL DEFAULT 0,
    closed_as     TEXT    NOT NULL DEFAULT '', -- the type of the event that closed it
    closed_by     TEXT    NOT NULL DEFAULT '',
    -- The next five are NULL once a case is closed, so their indexes lead only to open ones.
    place         INTEGER, -- in the queue; see casequeue.go
    alarm_at      INTEGER, -- when the reminder or the escalation is due, if one is left
    cools_at      INTEGER, -- when the reports are next weighed
    claimed_until INTEGER,
    digest        BLOB,    -- shared by copies
    findings      TEXT     -- JSON: what a re-scan found, which the revision's audit does not have
);
CREATE INDEX cases_item ON cases (item_id);
CREATE INDEX cases_open ON cases (closed_at, id);
CREATE INDEX cases_open_scene ON cases (closed_at, scene, id);
CREATE INDEX cases_alarm ON cases (alarm_at);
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

-- A reader's objection.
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

-- ==== Events ====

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

-- One row: the number of the latest event.
CREATE TABLE event_counter (
    id  INTEGER PRIMARY KEY,
    seq INTEGER NOT NULL
);
INSERT INTO event_counter VALUES (1, 0);

-- A cursor in the events.
CREATE TABLE consumers (
    name        TEXT    NOT NULL PRIMARY KEY,
    version     INTEGER NOT NULL, -- rises with each claim and seek
    seq         INTEGER NOT NULL, -- the last event that it has handled
    node        INTEGER NOT NULL, -- who holds or held the lease
    lease_until INTEGER NOT NULL,
    error       TEXT    NOT NULL  -- of the last attempt
) WITHOUT ROWID;

-- ==== Jobs and nodes ====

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
CREATE INDEX jobs_item ON jobs (item_id);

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

-- ==== Re-scans ====

-- One sweep of the live items for one version of the policy.
CREATE TABLE rescans (
    policy     INTEGER NOT NULL,
    sweep      TEXT    NOT NULL,
    state      TEXT    NOT NULL,
    version    INTEGER NOT NULL, -- guards the lease and the place
    node       INTEGER NOT NULL,
    due_at     INTEGER NOT NULL, -- when any other node may take it
    before_id  INTEGER NOT NULL, -- it goes on below this item; 0 is the top
    first_id   INTEGER NOT NULL, -- where it began, and so where it ends
    wrapped    INTEGER NOT NULL, -- it has gone from the oldest item round to the newest
    total      INTEGER NOT NULL, -- -1 until it is counted
    scanned    INTEGER NOT NULL,
    error      TEXT    NOT NULL,
    started_at INTEGER NOT NULL,
    PRIMARY KEY (policy, sweep)
) WITHOUT ROWID;
CREATE INDEX rescans_state ON rescans (state, sweep);

-- What a sweep did to an item.
CREATE TABLE rescan_hits (
    policy   INTEGER NOT NULL,
    item_id  INTEGER NOT NULL,
    sweep    TEXT    NOT NULL,
    revision INTEGER NOT NULL,
    outcome  TEXT    NOT NULL,
    at       INTEGER NOT NULL,
    PRIMARY KEY (policy, item_id, sweep)
) WITHOUT ROWID;
CREATE INDEX rescan_hits_item ON rescan_hits (item_id);
CREATE INDEX rescan_hits_outcome ON rescan_hits (outcome, policy, item_id);

-- The number of those rows, so that no page counts them.
CREATE TABLE rescan_counts (
    policy  INTEGER NOT NULL,
    outcome TEXT    NOT NULL,
    hits    INTEGER NOT NULL,
    PRIMARY KEY (policy, outcome)
) WITHOUT ROWID;

-- One row: how many items re-scans may take down in a day.
CREATE TABLE takedown_cap (
    id        INTEGER PRIMARY KEY,
    version   INTEGER NOT NULL,
    daily     INTEGER NOT NULL,
    day       INTEGER NOT NULL, -- since 1970, in UTC: that of used and lifted
    used      INTEGER NOT NULL,
    lifted    INTEGER NOT NULL,
    releasing INTEGER NOT NULL  -- hits that the cap held back are being taken down
);
INSERT INTO takedown_cap VALUES (1, 0, 100, 0, 0, 0, 0);

-- ==== Bulk takedowns ====

-- A takedown of many items, from its preview to its undoing.
CREATE TABLE bulks (
    id         INTEGER PRIMARY KEY CHECK (id > 0),
    version    INTEGER NOT NULL, -- guards every update
    state      TEXT    NOT NULL,
    place      INTEGER NOT NULL, -- the item below which the present stage goes on; 0 at its start
    node       INTEGER NOT NULL, -- who took the last step; -1 if a person did
    updated_at INTEGER NOT NULL,
    details    TEXT    NOT NULL  -- JSON: the selection, the people and the counts
);
CREATE INDEX bulks_state ON bulks (state);

CREATE TABLE bulk_items (
    bulk_id  INTEGER NOT NULL,
    item_id  INTEGER NOT NULL,
    revision INTEGER NOT NULL, -- the one that was previewed
    fate     TEXT    NOT NULL,
    acted_at INTEGER NOT NULL, -- when it was taken down, or found to be; 0 before
    spot     TEXT    NOT NULL, -- JSON: where it matches. No text, so that deleting an item leaves none
    PRIMARY KEY (bulk_id, item_id)
) WITHOUT ROWID;
CREATE INDEX bulk_items_item ON bulk_items (item_id);

-- ==== Roll-ups, for the overview ====

-- The roll-ups count the events up to this one.
CREATE TABLE rollup_cursor (
    id  INTEGER PRIMARY KEY,
    seq INTEGER NOT NULL
);
INSERT INTO rollup_cursor VALUES (1, 0);

CREATE TABLE rollup_hours (
    starts_at  INTEGER PRIMARY KEY,
    submitted  INTEGER NOT NULL,
    passed     INTEGER NOT NULL,
    held       INTEGER NOT NULL,
    blocked    INTEGER NOT NULL,
    approved   INTEGER NOT NULL,
    rejected   INTEGER NOT NULL,
    taken_down INTEGER NOT NULL,
    waits      INTEGER NOT NULL, -- decisions that closed a case
    waited     INTEGER NOT NULL, -- seconds, in all
    longest    INTEGER NOT NULL  -- seconds
);

-- Open cases, as last counted in an hour.
CREATE TABLE rollup_backlog (
    starts_at INTEGER PRIMARY KEY,
    waiting   INTEGER NOT NULL
);

CREATE TABLE rollup_entries (
    digest     BLOB    NOT NULL, -- of kind, category and entry
    starts_at  INTEGER NOT NULL, -- of a day in UTC
    kind       TEXT    NOT NULL,
    category   TEXT    NOT NULL,
    entry      TEXT    NOT NULL,
    hits       INTEGER NOT NULL,
    upheld     INTEGER NOT NULL,
    overturned INTEGER NOT NULL,
    PRIMARY KEY (digest, starts_at)
) WITHOUT ROWID;
CREATE INDEX rollup_entries_hits ON rollup_entries (starts_at, hits);
