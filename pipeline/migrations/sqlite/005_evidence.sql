-- +goose Up

-- The frames of videos in which findings were seen.
CREATE TABLE evidence (
    item_id INTEGER NOT NULL REFERENCES items,
    id      TEXT NOT NULL, -- a digest of jpeg
    jpeg    BLOB NOT NULL,
    PRIMARY KEY (item_id, id)
);
