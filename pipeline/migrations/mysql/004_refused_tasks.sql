-- +goose Up

CREATE TABLE IF NOT EXISTS refused_tasks (
    id         BIGINT PRIMARY KEY,
    digest     BINARY(32) NOT NULL,
    task_id    VARBINARY(1024) NOT NULL,
    type       VARBINARY(1024) NOT NULL,
    error      BLOB NOT NULL,
    size       BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    payload    MEDIUMBLOB NOT NULL,
    UNIQUE INDEX refused_tasks_digest (digest)
) ENGINE = InnoDB;
