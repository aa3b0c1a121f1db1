-- +goose Up
CREATE TABLE policy_state (
    id        INTEGER PRIMARY KEY,
    serial    INTEGER NOT NULL,
    live      INTEGER NOT NULL,
    draft     BLOB NOT NULL,
    revision  INTEGER NOT NULL,
    rescanned INTEGER NOT NULL
);
INSERT INTO policy_state VALUES (1, 0, 0, '{}', 1, 1);

CREATE TABLE policy_versions (
    number     INTEGER PRIMARY KEY,
    origin     TEXT NOT NULL,
    author     TEXT NOT NULL,
    note       TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    summary    BLOB NOT NULL,
    manifest   BLOB NOT NULL
);

CREATE TABLE policy_chunks (
    digest  TEXT PRIMARY KEY,
    entries BLOB NOT NULL
);

CREATE TABLE policy_sources (
    name     TEXT NOT NULL,
    node     TEXT NOT NULL,
    manifest BLOB NOT NULL,
    PRIMARY KEY (name, node)
);
