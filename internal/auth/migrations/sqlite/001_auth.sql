-- +goose Up
-- Times are microseconds since 1970.

CREATE TABLE roles (
    name        TEXT PRIMARY KEY,
    permissions TEXT NOT NULL -- separated by spaces; the administrator has all, whatever stands here
);

INSERT INTO roles (name, permissions) VALUES
    ('administrator', ''),
    ('lead', 'audit items.read items.takedown items.bulk review review.escalated policy.read policy.amend policy.edit overview operate log.read'),
    ('reviewer', 'items.read items.takedown review policy.read policy.amend'),
    ('producer', 'audit items.submit items.read items.takedown items.delete policy.read');

-- Users and tokens. No row is deleted, so a name in a history has one meaning.
CREATE TABLE accounts (
    name       TEXT    PRIMARY KEY,
    folded     TEXT    NOT NULL UNIQUE, -- the name without case or width
    kind       TEXT    NOT NULL,        -- user or token
    role       TEXT    NOT NULL,
    password   TEXT    NOT NULL,        -- Argon2id; empty for a token, whose hash is in tokens
    disabled   BOOLEAN NOT NULL,
    created_at INTEGER NOT NULL
);

CREATE TABLE tokens (
    name       TEXT    PRIMARY KEY,
    hash       BLOB    NOT NULL UNIQUE, -- SHA-256
    created_at INTEGER NOT NULL
);

CREATE TABLE cookies (
    hash       BLOB    PRIMARY KEY, -- SHA-256
    kind       TEXT    NOT NULL,    -- session, or browser for one that has signed in before
    name       TEXT    NOT NULL,
    expires_at INTEGER NOT NULL
);
CREATE INDEX cookies_name ON cookies (name);
CREATE INDEX cookies_expiry ON cookies (expires_at);

CREATE TABLE guesses (
    source     BLOB    PRIMARY KEY, -- SHA-256 of what is limited
    name       BLOB    NOT NULL,    -- SHA-256 of the folded name that was tried
    tries      INTEGER NOT NULL,
    expires_at INTEGER NOT NULL
);
CREATE INDEX guesses_expiry ON guesses (expires_at);

CREATE TABLE actions (
    id     INTEGER PRIMARY KEY,
    at     INTEGER NOT NULL,
    actor  TEXT    NOT NULL,
    what   TEXT    NOT NULL,
    target TEXT    NOT NULL,
    detail TEXT    NOT NULL
);
CREATE INDEX actions_actor ON actions (actor, id);
CREATE INDEX actions_what ON actions (what, id);
CREATE INDEX actions_target ON actions (target, id);
CREATE INDEX actions_actor_what ON actions (actor, what, id);
