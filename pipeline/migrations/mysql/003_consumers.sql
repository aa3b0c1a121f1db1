-- +goose Up

CREATE TABLE IF NOT EXISTS consumers (
    name        VARCHAR(255) NOT NULL PRIMARY KEY,
    version     BIGINT       NOT NULL, -- rises with each claim and seek
    seq         BIGINT       NOT NULL, -- the last event that it has handled
    node        BIGINT       NOT NULL, -- who holds or held the lease
    lease_until BIGINT       NOT NULL,
    error       TEXT         NOT NULL  -- of the last attempt
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
