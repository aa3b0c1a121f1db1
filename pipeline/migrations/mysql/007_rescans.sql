-- +goose Up
-- The columns are explained in ../sqlite.

CREATE TABLE IF NOT EXISTS rescans (
    policy     BIGINT NOT NULL,
    sweep      VARBINARY(32) NOT NULL,
    state      VARBINARY(32) NOT NULL,
    version    BIGINT NOT NULL,
    node       BIGINT NOT NULL,
    due_at     BIGINT NOT NULL,
    before_id  BIGINT NOT NULL,
    first_id   BIGINT NOT NULL,
    wrapped    BOOLEAN NOT NULL,
    total      BIGINT NOT NULL,
    scanned    BIGINT NOT NULL,
    error      BLOB NOT NULL,
    started_at BIGINT NOT NULL,
    PRIMARY KEY (policy, sweep),
    INDEX rescans_state (state, sweep)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS rescan_hits (
    policy   BIGINT NOT NULL,
    item_id  BIGINT NOT NULL,
    sweep    VARBINARY(32) NOT NULL,
    revision INT NOT NULL,
    outcome  VARBINARY(32) NOT NULL,
    at       BIGINT NOT NULL,
    PRIMARY KEY (policy, item_id, sweep),
    INDEX rescan_hits_item (item_id),
    INDEX rescan_hits_outcome (outcome, policy, item_id)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS rescan_counts (
    policy  BIGINT NOT NULL,
    outcome VARBINARY(32) NOT NULL,
    hits    BIGINT NOT NULL,
    PRIMARY KEY (policy, outcome)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS takedown_cap (
    id        INT PRIMARY KEY,
    version   BIGINT NOT NULL,
    daily     BIGINT NOT NULL,
    day       BIGINT NOT NULL,
    used      BIGINT NOT NULL,
    lifted    BIGINT NOT NULL,
    releasing BOOLEAN NOT NULL
) ENGINE = InnoDB;
INSERT IGNORE INTO takedown_cap VALUES (1, 0, 100, 0, 0, 0, 0);
