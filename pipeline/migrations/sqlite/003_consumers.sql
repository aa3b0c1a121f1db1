-- +goose Up

CREATE TABLE consumers (
    name        TEXT    NOT NULL PRIMARY KEY,
    version     INTEGER NOT NULL, -- rises with each claim and seek
    seq         INTEGER NOT NULL, -- the last event that it has handled
    node        INTEGER NOT NULL, -- who holds or held the lease
    lease_until INTEGER NOT NULL,
    error       TEXT    NOT NULL  -- of the last attempt
) WITHOUT ROWID;
