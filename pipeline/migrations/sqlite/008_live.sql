-- +goose Up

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
