-- +goose Up
CREATE TABLE IF NOT EXISTS tokens (
    name       VARBINARY(1024) PRIMARY KEY,
    hash       BINARY(32) NOT NULL UNIQUE, -- SHA-256
    created_at BIGINT NOT NULL             -- microseconds since 1970
) ENGINE = InnoDB;
