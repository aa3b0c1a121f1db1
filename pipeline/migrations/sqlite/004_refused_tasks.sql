-- +goose Up

-- Submissions from the queue that can never be accepted.
CREATE TABLE refused_tasks (
    id         INTEGER PRIMARY KEY,
    digest     BLOB NOT NULL UNIQUE, -- of task_id and payload
    task_id    TEXT NOT NULL,
    type       TEXT NOT NULL,
    error      TEXT NOT NULL,
    size       INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    payload    BLOB NOT NULL
);
