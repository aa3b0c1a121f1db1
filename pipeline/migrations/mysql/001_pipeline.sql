-- +goose Up
-- The columns are explained in ../sqlite. Names are VARBINARY, which compares
-- as SQLite does: a collation would ignore trailing spaces. There are no foreign
-- keys to items, whose shared locks would make nodes deadlock.

CREATE TABLE IF NOT EXISTS items (
    id              BIGINT PRIMARY KEY CHECK (id > 0),
    version         BIGINT NOT NULL,
    scene           VARBINARY(1024) NOT NULL,
    has_page        BOOLEAN NOT NULL,
    state           VARBINARY(32) NOT NULL,
    taken_down      BOOLEAN NOT NULL,
    revision        INT NOT NULL,
    outcome         VARBINARY(32) NOT NULL,
    live_revision   INT NOT NULL,
    page_revision   INT NOT NULL,
    reason          BLOB NOT NULL,
    publish_at      BIGINT NOT NULL,
    external_id     VARBINARY(1024) NOT NULL,
    metadata        MEDIUMBLOB NOT NULL,
    idempotency_key BINARY(32),
    request_hash    BINARY(32),
    created_at      BIGINT NOT NULL,
    updated_at      BIGINT NOT NULL,
    UNIQUE INDEX items_idempotency (idempotency_key)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS revisions (
    item_id    BIGINT NOT NULL,
    revision   INT NOT NULL,
    title      BLOB NOT NULL,
    author     VARBINARY(1024) NOT NULL,
    format     VARBINARY(32) NOT NULL,
    media      MEDIUMBLOB NOT NULL,
    body       LONGBLOB NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (item_id, revision)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS audits (
    item_id  BIGINT NOT NULL,
    revision INT NOT NULL,
    result   LONGBLOB NOT NULL,
    PRIMARY KEY (item_id, revision)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS media (
    id         BIGINT PRIMARY KEY CHECK (id > 0),
    digest     VARBINARY(64) NOT NULL,
    type       VARBINARY(255) NOT NULL,
    size       BIGINT NOT NULL,
    created_at BIGINT NOT NULL
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS revision_media (
    media_id BIGINT NOT NULL,
    item_id  BIGINT NOT NULL,
    revision INT NOT NULL,
    PRIMARY KEY (media_id, item_id, revision),
    FOREIGN KEY (media_id) REFERENCES media (id)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS cases (
    id        BIGINT PRIMARY KEY CHECK (id > 0),
    item_id   BIGINT NOT NULL,
    revision  INT NOT NULL,
    scene     VARBINARY(1024) NOT NULL,
    kind      VARBINARY(32) NOT NULL,
    reason    BLOB NOT NULL,
    opened_at BIGINT NOT NULL,
    closed_at BIGINT NOT NULL DEFAULT 0,
    closed_as VARBINARY(32) NOT NULL DEFAULT '',
    closed_by VARBINARY(1024) NOT NULL DEFAULT '',
    INDEX cases_item (item_id),
    INDEX cases_open (closed_at, id),
    INDEX cases_open_scene (closed_at, scene, id)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS events (
    seq      BIGINT PRIMARY KEY,
    item_id  BIGINT NOT NULL,
    revision INT NOT NULL,
    type     VARBINARY(32) NOT NULL,
    state    VARBINARY(32) NOT NULL,
    actor    VARBINARY(1024) NOT NULL,
    reason   BLOB NOT NULL,
    at       BIGINT NOT NULL,
    INDEX events_item (item_id)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS event_counter (
    id  INT PRIMARY KEY DEFAULT 1,
    seq BIGINT NOT NULL
) ENGINE = InnoDB;
INSERT IGNORE INTO event_counter (seq) VALUES (0);

CREATE TABLE IF NOT EXISTS jobs (
    id       BIGINT PRIMARY KEY CHECK (id > 0),
    version  BIGINT NOT NULL,
    kind     VARBINARY(32) NOT NULL,
    lane     VARBINARY(32) NOT NULL,
    item_id  BIGINT NOT NULL,
    revision INT NOT NULL,
    due_at   BIGINT,
    node     INT,
    attempts INT NOT NULL,
    crashes  INT NOT NULL,
    INDEX jobs_due (lane, due_at)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS job_failures (
    job_id  BIGINT NOT NULL,
    attempt INT NOT NULL,
    error   BLOB NOT NULL,
    at      BIGINT NOT NULL,
    PRIMARY KEY (job_id, attempt),
    FOREIGN KEY (job_id) REFERENCES jobs (id) ON DELETE CASCADE
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS nodes (
    number     INT PRIMARY KEY,
    name       VARBINARY(255) NOT NULL,
    holder     VARBINARY(32) NOT NULL,
    expires_at BIGINT NOT NULL
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS site (
    id    INT PRIMARY KEY,
    name  VARBINARY(32) NOT NULL,
    store VARBINARY(32) NOT NULL
) ENGINE = InnoDB;
INSERT IGNORE INTO site VALUES (1, '', '');
