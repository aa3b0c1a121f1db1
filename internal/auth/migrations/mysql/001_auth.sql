-- +goose Up
-- The columns are explained in ../sqlite.

CREATE TABLE IF NOT EXISTS roles (
    name        VARBINARY(1024) PRIMARY KEY,
    permissions BLOB NOT NULL
) ENGINE = InnoDB;

INSERT IGNORE INTO roles (name, permissions) VALUES
    ('administrator', ''),
    ('lead', 'audit items.read items.takedown items.bulk review review.escalated policy.read policy.amend policy.edit overview operate log.read'),
    ('reviewer', 'items.read items.takedown review policy.read policy.amend'),
    ('producer', 'audit items.submit items.read items.takedown items.delete policy.read');

CREATE TABLE IF NOT EXISTS accounts (
    name       VARBINARY(1024) PRIMARY KEY,
    folded     VARBINARY(1024) NOT NULL UNIQUE,
    kind       VARBINARY(32) NOT NULL,
    role       VARBINARY(1024) NOT NULL,
    password   VARBINARY(255) NOT NULL,
    disabled   BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS tokens (
    name       VARBINARY(1024) PRIMARY KEY,
    hash       BINARY(32) NOT NULL UNIQUE,
    created_at BIGINT NOT NULL
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS cookies (
    hash       BINARY(32) PRIMARY KEY,
    kind       VARBINARY(32) NOT NULL,
    name       VARBINARY(1024) NOT NULL,
    expires_at BIGINT NOT NULL,
    INDEX cookies_name (name),
    INDEX cookies_expiry (expires_at)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS guesses (
    source     BINARY(32) PRIMARY KEY,
    name       BINARY(32) NOT NULL,
    tries      INT NOT NULL,
    expires_at BIGINT NOT NULL,
    INDEX guesses_expiry (expires_at)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS actions (
    id     BIGINT PRIMARY KEY AUTO_INCREMENT,
    at     BIGINT NOT NULL,
    actor  VARBINARY(1024) NOT NULL,
    what   VARBINARY(1024) NOT NULL,
    target VARBINARY(1024) NOT NULL,
    detail BLOB NOT NULL,
    INDEX actions_actor (actor, id),
    INDEX actions_what (what, id),
    INDEX actions_target (target, id),
    INDEX actions_actor_what (actor, what, id)
) ENGINE = InnoDB;
