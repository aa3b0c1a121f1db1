-- +goose Up
-- A manifest is JSON: the settings, and each list as the digests of its chunks.

-- One row.
CREATE TABLE policy_state (
    id        INTEGER PRIMARY KEY,
    serial    INTEGER NOT NULL, -- guards every update
    live      INTEGER NOT NULL, -- the version in force, or 0
    draft     BLOB    NOT NULL, -- a manifest
    revision  INTEGER NOT NULL, -- of the draft
    rescanned INTEGER NOT NULL  -- the latest version whose re-scan has been asked for
);
INSERT INTO policy_state VALUES (1, 0, 0, '{}', 1, 1);

CREATE TABLE policy_versions (
    number     INTEGER PRIMARY KEY,
    origin     TEXT    NOT NULL,
    author     TEXT    NOT NULL,
    note       TEXT    NOT NULL,
    created_at INTEGER NOT NULL,
    summary    BLOB    NOT NULL,
    manifest   BLOB    NOT NULL
);

-- The pieces of lists, which versions share.
CREATE TABLE policy_chunks (
    digest  TEXT PRIMARY KEY,
    entries BLOB NOT NULL
);

-- What each file given at start last held.
CREATE TABLE policy_sources (
    name     TEXT NOT NULL,
    node     TEXT NOT NULL,
    manifest BLOB NOT NULL,
    PRIMARY KEY (name, node)
);
