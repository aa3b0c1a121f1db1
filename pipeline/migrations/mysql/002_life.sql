-- +goose Up
-- The columns are explained in ../sqlite. MySQL commits each statement, and
-- cannot add a column "if not exists", so each ALTER asks first: a start that
-- is cut short here can be repeated.

CREATE TABLE IF NOT EXISTS files (
    id     BIGINT PRIMARY KEY,
    digest VARBINARY(64) NOT NULL,
    uses   BIGINT NOT NULL,
    INDEX files_digest (digest),
    INDEX files_uses (uses)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS rates (
    subject VARBINARY(300) PRIMARY KEY,
    used    INT NOT NULL,
    ends_at BIGINT NOT NULL
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS link_key (
    id     INT PRIMARY KEY,
    secret VARBINARY(255) NOT NULL
) ENGINE = InnoDB;

SET @change = IF(EXISTS (SELECT 1 FROM information_schema.statistics WHERE table_schema = DATABASE() AND index_name = 'items_state'), 'DO 0',
    'ALTER TABLE items ADD author VARBINARY(1024) NOT NULL DEFAULT '''', ADD deleted BOOLEAN NOT NULL DEFAULT 0,
        ADD INDEX items_state (state), ADD INDEX items_scene (scene, deleted), ADD INDEX items_author (author), ADD INDEX items_external (external_id)');
PREPARE alteration FROM @change;
EXECUTE alteration;

SET @change = IF(EXISTS (SELECT 1 FROM information_schema.statistics WHERE table_schema = DATABASE() AND index_name = 'media_uses'), 'DO 0',
    'ALTER TABLE media ADD file_id BIGINT NOT NULL DEFAULT 0, ADD uses BIGINT NOT NULL DEFAULT 0, ADD INDEX media_uses (uses)');
PREPARE alteration FROM @change;
EXECUTE alteration;

SET @change = IF(EXISTS (SELECT 1 FROM information_schema.statistics WHERE table_schema = DATABASE() AND index_name = 'revision_media_item'), 'DO 0',
    'ALTER TABLE revision_media ADD INDEX revision_media_item (item_id)');
PREPARE alteration FROM @change;
EXECUTE alteration;

SET @change = IF(EXISTS (SELECT 1 FROM information_schema.statistics WHERE table_schema = DATABASE() AND index_name = 'cases_alarm'), 'DO 0',
    'ALTER TABLE cases ADD job_id BIGINT NOT NULL DEFAULT 0, ADD deadline BIGINT NOT NULL DEFAULT 0,
        ADD escalated BOOLEAN NOT NULL DEFAULT 0, ADD alarm_at BIGINT, ADD INDEX cases_alarm (alarm_at)');
PREPARE alteration FROM @change;
EXECUTE alteration;
