-- +goose Up

ALTER TABLE items ADD author TEXT NOT NULL DEFAULT '';
-- A deleted item keeps its row, for its events and its idempotency key.
ALTER TABLE items ADD deleted INTEGER NOT NULL DEFAULT 0;
CREATE INDEX items_state ON items (state);
CREATE INDEX items_scene ON items (scene, deleted);
CREATE INDEX items_author ON items (author);
CREATE INDEX items_external ON items (external_id) WHERE external_id <> '';

-- The bytes of the uploads with one digest. A row whose uses are 0 is on its way out.
CREATE TABLE files (
    id     INTEGER PRIMARY KEY,
    digest TEXT    NOT NULL,
    uses   INTEGER NOT NULL
);
CREATE INDEX files_digest ON files (digest);
CREATE INDEX files_uses ON files (uses);

ALTER TABLE media ADD file_id INTEGER NOT NULL DEFAULT 0;
ALTER TABLE media ADD uses INTEGER NOT NULL DEFAULT 0;
CREATE INDEX media_uses ON media (uses);
CREATE INDEX revision_media_item ON revision_media (item_id);

ALTER TABLE cases ADD job_id INTEGER NOT NULL DEFAULT 0;
ALTER TABLE cases ADD deadline INTEGER NOT NULL DEFAULT 0;
ALTER TABLE cases ADD escalated INTEGER NOT NULL DEFAULT 0;
-- When the reminder or the escalation is due; NULL when neither is left.
ALTER TABLE cases ADD alarm_at INTEGER;
CREATE INDEX cases_alarm ON cases (alarm_at);

-- What an author or a token has sent in the minute before ends_at.
CREATE TABLE rates (
    subject BLOB PRIMARY KEY,
    used    INTEGER NOT NULL,
    ends_at INTEGER NOT NULL
) WITHOUT ROWID;

-- One row: the key that signs links to media.
CREATE TABLE link_key (
    id     INTEGER PRIMARY KEY,
    secret TEXT NOT NULL
);
