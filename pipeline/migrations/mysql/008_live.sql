-- +goose Up
-- The columns are explained in ../sqlite.

CREATE TABLE IF NOT EXISTS bulks (
    id         BIGINT PRIMARY KEY CHECK (id > 0),
    version    BIGINT NOT NULL,
    state      VARBINARY(32) NOT NULL,
    place      BIGINT NOT NULL,
    node       INT NOT NULL,
    updated_at BIGINT NOT NULL,
    details    MEDIUMBLOB NOT NULL,
    INDEX bulks_state (state)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS bulk_items (
    bulk_id  BIGINT NOT NULL,
    item_id  BIGINT NOT NULL,
    revision INT NOT NULL,
    fate     VARBINARY(32) NOT NULL,
    acted_at BIGINT NOT NULL,
    spot     BLOB NOT NULL,
    PRIMARY KEY (bulk_id, item_id),
    INDEX bulk_items_item (item_id)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS rollup_cursor (
    id  INT PRIMARY KEY,
    seq BIGINT NOT NULL
) ENGINE = InnoDB;
INSERT IGNORE INTO rollup_cursor VALUES (1, 0);

CREATE TABLE IF NOT EXISTS rollup_hours (
    starts_at  BIGINT PRIMARY KEY,
    submitted  BIGINT NOT NULL,
    passed     BIGINT NOT NULL,
    held       BIGINT NOT NULL,
    blocked    BIGINT NOT NULL,
    approved   BIGINT NOT NULL,
    rejected   BIGINT NOT NULL,
    taken_down BIGINT NOT NULL,
    waits      BIGINT NOT NULL,
    waited     BIGINT NOT NULL,
    longest    BIGINT NOT NULL
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS rollup_backlog (
    starts_at BIGINT PRIMARY KEY,
    waiting   BIGINT NOT NULL
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS rollup_entries (
    digest     VARBINARY(16) NOT NULL,
    starts_at  BIGINT NOT NULL,
    kind       BLOB NOT NULL,
    category   BLOB NOT NULL,
    entry      BLOB NOT NULL,
    hits       BIGINT NOT NULL,
    upheld     BIGINT NOT NULL,
    overturned BIGINT NOT NULL,
    PRIMARY KEY (digest, starts_at),
    INDEX rollup_entries_hits (starts_at, hits)
) ENGINE = InnoDB;
