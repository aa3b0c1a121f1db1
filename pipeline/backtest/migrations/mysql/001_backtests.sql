-- +goose Up
-- The columns are explained in ../sqlite.

CREATE TABLE IF NOT EXISTS backtests (
    id       BIGINT PRIMARY KEY AUTO_INCREMENT,
    running  BOOLEAN,
    state    VARBINARY(32) NOT NULL,
    draft    VARBINARY(255) NOT NULL,
    heard_at BIGINT NOT NULL,
    report   MEDIUMBLOB NOT NULL,
    UNIQUE INDEX backtests_running (running)
) ENGINE = InnoDB;
