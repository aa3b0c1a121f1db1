-- +goose Up
-- The columns are explained in ../sqlite. Names are VARBINARY, which compares
-- as SQLite does: a collation would ignore trailing spaces. There are no foreign
-- keys to items, whose shared locks would make nodes deadlock. MySQL commits
-- each statement, so each is safe to repeat after a start that was cut short.

-- ==== Items ====

CREATE TABLE IF NOT EXISTS items (
    id              BIGINT PRIMARY KEY CHECK (id > 0),
    version         BIGINT NOT NULL,
    scene           VARBINARY(1024) NOT NULL,
    author          VARBINARY(1024) NOT NULL,
    has_page        BOOLEAN NOT NULL,
    state           VARBINARY(32) NOT NULL,
    deleted         BOOLEAN NOT NULL DEFAULT 0,
    taken_down      BOOLEAN NOT NULL,
    revision        INT NOT NULL,
    outcome         VARBINARY(32) NOT NULL,
    live_revision   INT NOT NULL,
    page_revision   INT NOT NULL,
    publish_at      BIGINT NOT NULL,
    created_at      BIGINT NOT NULL,
    updated_at      BIGINT NOT NULL,
    idempotency_key BINARY(32),
    request_hash    BINARY(32),
    external_id     VARBINARY(1024) NOT NULL,
    reason          BLOB NOT NULL,
    metadata        MEDIUMBLOB NOT NULL,
    UNIQUE INDEX items_idempotency (idempotency_key),
    INDEX items_state (state),
    INDEX items_scene (scene, deleted),
    INDEX items_author (author),
    INDEX items_external (external_id)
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

CREATE TABLE IF NOT EXISTS evidence (
    item_id BIGINT NOT NULL,
    id      VARBINARY(32) NOT NULL,
    jpeg    MEDIUMBLOB NOT NULL,
    PRIMARY KEY (item_id, id)
) ENGINE = InnoDB;

-- ==== Media ====

CREATE TABLE IF NOT EXISTS files (
    id     BIGINT PRIMARY KEY,
    digest VARBINARY(64) NOT NULL,
    uses   BIGINT NOT NULL,
    INDEX files_digest (digest),
    INDEX files_uses (uses)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS media (
    id         BIGINT PRIMARY KEY CHECK (id > 0),
    file_id    BIGINT NOT NULL,
    digest     VARBINARY(64) NOT NULL,
    type       VARBINARY(255) NOT NULL,
    size       BIGINT NOT NULL,
    uses       BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL,
    INDEX media_uses (uses)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS revision_media (
    media_id BIGINT NOT NULL,
    item_id  BIGINT NOT NULL,
    revision INT NOT NULL,
    PRIMARY KEY (media_id, item_id, revision),
    INDEX revision_media_item (item_id),
    FOREIGN KEY (media_id) REFERENCES media (id)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS link_key (
    id     INT PRIMARY KEY,
    secret VARBINARY(255) NOT NULL
) ENGINE = InnoDB;

-- ==== Admission ====

CREATE TABLE IF NOT EXISTS rates (
    subject VARBINARY(300) PRIMARY KEY,
    used    INT NOT NULL,
    ends_at BIGINT NOT NULL
) ENGINE = InnoDB;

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

-- ==== Review ====

CREATE TABLE IF NOT EXISTS cases (
    id            BIGINT PRIMARY KEY CHECK (id > 0),
    item_id       BIGINT NOT NULL,
    revision      INT NOT NULL,
    scene         VARBINARY(1024) NOT NULL,
    kind          VARBINARY(32) NOT NULL,
    reason        BLOB NOT NULL,
    job_id        BIGINT NOT NULL,
    score         DOUBLE NOT NULL,
    opened_at     BIGINT NOT NULL,
    deadline      BIGINT NOT NULL,
    escalated     BOOLEAN NOT NULL,
    senior        BOOLEAN NOT NULL,
    reports       INT NOT NULL,
    weight        DOUBLE NOT NULL,
    weighed_at    BIGINT NOT NULL,
    claimed_by    VARBINARY(1024) NOT NULL DEFAULT '',
    closed_at     BIGINT NOT NULL DEFAULT 0,
    closed_as     VARBINARY(32) NOT NULL DEFAULT '',
    closed_by     VARBINARY(1024) NOT NULL DEFAULT '',
    place         BIGINT,
    alarm_at      BIGINT,
    cools_at      BIGINT,
    claimed_until BIGINT,
    digest        BINARY(32),
    findings      LONGBLOB,
    INDEX cases_item (item_id),
    INDEX cases_open (closed_at, id),
    INDEX cases_open_scene (closed_at, scene, id),
    INDEX cases_alarm (alarm_at),
    INDEX cases_queue (place),
    INDEX cases_queue_scene (scene, place, id, deadline),
    INDEX cases_cooling (cools_at),
    INDEX cases_claims (claimed_until),
    INDEX cases_copies (digest)
) ENGINE = InnoDB;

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

-- ==== Events ====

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
    id  INT PRIMARY KEY,
    seq BIGINT NOT NULL
) ENGINE = InnoDB;
INSERT IGNORE INTO event_counter VALUES (1, 0);

CREATE TABLE IF NOT EXISTS consumers (
    name        VARBINARY(1024) PRIMARY KEY,
    version     BIGINT NOT NULL,
    seq         BIGINT NOT NULL,
    node        BIGINT NOT NULL,
    lease_until BIGINT NOT NULL,
    error       BLOB NOT NULL
) ENGINE = InnoDB;

-- ==== Jobs and nodes ====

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
    INDEX jobs_due (lane, due_at),
    INDEX jobs_item (item_id)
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

-- ==== Re-scans ====

CREATE TABLE IF NOT EXISTS rescans (
    policy     BIGINT NOT NULL,
    sweep      VARBINARY(32) NOT NULL,
    state      VARBINARY(32) NOT NULL,
    version    BIGINT NOT NULL,
    node       BIGINT NOT NULL,
    due_at     BIGINT NOT NULL,
    before_id  BIGINT NOT NULL,
    first_id   BIGINT NOT NULL,
    wrapped    BOOLEAN NOT NULL,
    total      BIGINT NOT NULL,
    scanned    BIGINT NOT NULL,
    error      BLOB NOT NULL,
    started_at BIGINT NOT NULL,
    PRIMARY KEY (policy, sweep),
    INDEX rescans_state (state, sweep)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS rescan_hits (
    policy   BIGINT NOT NULL,
    item_id  BIGINT NOT NULL,
    sweep    VARBINARY(32) NOT NULL,
    revision INT NOT NULL,
    outcome  VARBINARY(32) NOT NULL,
    at       BIGINT NOT NULL,
    PRIMARY KEY (policy, item_id, sweep),
    INDEX rescan_hits_item (item_id),
    INDEX rescan_hits_outcome (outcome, policy, item_id)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS rescan_counts (
    policy  BIGINT NOT NULL,
    outcome VARBINARY(32) NOT NULL,
    hits    BIGINT NOT NULL,
    PRIMARY KEY (policy, outcome)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS takedown_cap (
    id        INT PRIMARY KEY,
    version   BIGINT NOT NULL,
    daily     BIGINT NOT NULL,
    day       BIGINT NOT NULL,
    used      BIGINT NOT NULL,
    lifted    BIGINT NOT NULL,
    releasing BOOLEAN NOT NULL
) ENGINE = InnoDB;
INSERT IGNORE INTO takedown_cap VALUES (1, 0, 100, 0, 0, 0, 0);

-- ==== Bulk takedowns ====

CREATE TABLE IF NOT EXISTS bulks (
    id         BIGINT PRIMARY KEY CHECK (id > 0),
    version    BIGINT NOT NULL,
    state      VARBINARY(32) NOT NULL,
    place      BIGINT NOT NULL,
    node       INT NOT NULL,
    updated_at BIGINT NOT NULL,
    details    MEDIUMBLOB NOT NULL,
    INDEX bulks_state (state)
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS bulk_items (
    bulk_id  BIGINT NOT NULL,
    item_id  BIGINT NOT NULL,
    revision INT NOT NULL,
    fate     VARBINARY(32) NOT NULL,
    acted_at BIGINT NOT NULL,
    spot     BLOB NOT NULL,
    PRIMARY KEY (bulk_id, item_id),
    INDEX bulk_items_item (item_id)
) ENGINE = InnoDB;

-- ==== Roll-ups, for the overview ====

CREATE TABLE IF NOT EXISTS rollup_cursor (
    id  INT PRIMARY KEY,
    seq BIGINT NOT NULL
) ENGINE = InnoDB;
INSERT IGNORE INTO rollup_cursor VALUES (1, 0);

CREATE TABLE IF NOT EXISTS rollup_hours (
    starts_at  BIGINT PRIMARY KEY,
    submitted  BIGINT NOT NULL,
    passed     BIGINT NOT NULL,
    held       BIGINT NOT NULL,
    blocked    BIGINT NOT NULL,
    approved   BIGINT NOT NULL,
    rejected   BIGINT NOT NULL,
    taken_down BIGINT NOT NULL,
    waits      BIGINT NOT NULL,
    waited     BIGINT NOT NULL,
    longest    BIGINT NOT NULL
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS rollup_backlog (
    starts_at BIGINT PRIMARY KEY,
    waiting   BIGINT NOT NULL
) ENGINE = InnoDB;

CREATE TABLE IF NOT EXISTS rollup_entries (
    digest     VARBINARY(16) NOT NULL,
    starts_at  BIGINT NOT NULL,
    kind       BLOB NOT NULL,
    category   BLOB NOT NULL,
    entry      BLOB NOT NULL,
    hits       BIGINT NOT NULL,
    upheld     BIGINT NOT NULL,
    overturned BIGINT NOT NULL,
    PRIMARY KEY (digest, starts_at),
    INDEX rollup_entries_hits (starts_at, hits)
) ENGINE = InnoDB;
