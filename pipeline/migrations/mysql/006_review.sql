-- +goose Up
-- The columns are explained in ../sqlite.

CREATE TABLE IF NOT EXISTS skips (
    item_id  BIGINT NOT NULL,
    revision INT NOT NULL,
    actor    VARBINARY(255) NOT NULL,
    ends_at  BIGINT NOT NULL,
    PRIMARY KEY (item_id, revision, actor)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS reports (
    id       BIGINT PRIMARY KEY CHECK (id > 0),
    item_id  BIGINT NOT NULL,
    revision INT NOT NULL,
    reader   VARBINARY(255) NOT NULL,
    reason   BLOB NOT NULL,
    at       BIGINT NOT NULL,
    UNIQUE INDEX reports_reader (item_id, revision, reader),
    INDEX reports_item (item_id, at)
) ENGINE = InnoDB;

SET @change = IF(EXISTS (SELECT 1 FROM information_schema.statistics WHERE table_schema = DATABASE() AND index_name = 'cases_queue'), 'DO 0',
    'ALTER TABLE cases ADD score DOUBLE NOT NULL DEFAULT 0, ADD findings LONGBLOB, ADD senior BOOLEAN NOT NULL DEFAULT 0,
        ADD reports INT NOT NULL DEFAULT 0, ADD weight DOUBLE NOT NULL DEFAULT 0, ADD weighed_at BIGINT NOT NULL DEFAULT 0,
        ADD claimed_by VARBINARY(255) NOT NULL DEFAULT '''', ADD place BIGINT, ADD cools_at BIGINT, ADD claimed_until BIGINT, ADD digest BINARY(32),
        ADD INDEX cases_queue (place), ADD INDEX cases_queue_scene (scene, place, id, deadline),
        ADD INDEX cases_cooling (cools_at), ADD INDEX cases_claims (claimed_until), ADD INDEX cases_copies (digest)');
PREPARE alteration FROM @change;
EXECUTE alteration;

UPDATE cases SET place = deadline WHERE closed_at = 0 AND place IS NULL;
