-- +goose Up
-- The columns are explained in ../sqlite.

CREATE TABLE IF NOT EXISTS policy_state (
    id        INT NOT NULL PRIMARY KEY,
    serial    BIGINT NOT NULL,
    live      INT NOT NULL,
    draft     LONGBLOB NOT NULL,
    revision  INT NOT NULL,
    rescanned INT NOT NULL
) ENGINE = InnoDB;
INSERT IGNORE INTO policy_state VALUES (1, 0, 0, '{}', 1, 1);

CREATE TABLE IF NOT EXISTS policy_versions (
    number     INT NOT NULL PRIMARY KEY,
    origin     VARBINARY(16) NOT NULL,
    author     VARBINARY(1024) NOT NULL,
    note       BLOB NOT NULL,
    created_at BIGINT NOT NULL,
    summary    LONGBLOB NOT NULL,
    manifest   LONGBLOB NOT NULL
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS policy_chunks (
    digest  VARBINARY(64) NOT NULL PRIMARY KEY,
    entries LONGBLOB NOT NULL
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS policy_sources (
    name     VARBINARY(255) NOT NULL,
    node     VARBINARY(1024) NOT NULL,
    manifest LONGBLOB NOT NULL,
    PRIMARY KEY (name, node)
) ENGINE = InnoDB;
