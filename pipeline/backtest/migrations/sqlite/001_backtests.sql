-- +goose Up

CREATE TABLE backtests (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    running  INTEGER UNIQUE,  -- 1 or NULL, so that only one runs
    state    TEXT    NOT NULL,
    draft    TEXT    NOT NULL,
    heard_at INTEGER NOT NULL, -- from the node that runs it
    report   TEXT    NOT NULL  -- a Backtest in JSON; it names items, and quotes none
);
