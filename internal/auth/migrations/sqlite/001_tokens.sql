-- +goose Up
CREATE TABLE tokens (
    name       TEXT    PRIMARY KEY,
    hash       BLOB    NOT NULL UNIQUE, -- SHA-256
    created_at INTEGER NOT NULL         -- microseconds since 1970
);
