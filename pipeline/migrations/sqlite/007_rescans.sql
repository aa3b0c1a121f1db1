-- +goose Up

-- One sweep of the live items for one version of the policy.
CREATE TABLE rescans (
    policy     INTEGER NOT NULL,
    sweep      TEXT    NOT NULL,
    state      TEXT    NOT NULL,
    version    INTEGER NOT NULL, -- guards the lease and the place
    node       INTEGER NOT NULL,
    due_at     INTEGER NOT NULL, -- when any other node may take it
    before_id  INTEGER NOT NULL, -- it goes on below this item; 0 is the top
    first_id   INTEGER NOT NULL, -- where it began, and so where it ends
    wrapped    INTEGER NOT NULL, -- it has gone from the oldest item round to the newest
    total      INTEGER NOT NULL, -- -1 until it is counted
    scanned    INTEGER NOT NULL,
    error      TEXT    NOT NULL,
    started_at INTEGER NOT NULL,
    PRIMARY KEY (policy, sweep)
) WITHOUT ROWID;
CREATE INDEX rescans_state ON rescans (state, sweep);

-- What a sweep did to an item.
CREATE TABLE rescan_hits (
    policy   INTEGER NOT NULL,
    item_id  INTEGER NOT NULL,
    sweep    TEXT    NOT NULL,
    revision INTEGER NOT NULL,
    outcome  TEXT    NOT NULL,
    at       INTEGER NOT NULL,
    PRIMARY KEY (policy, item_id, sweep)
) WITHOUT ROWID;
CREATE INDEX rescan_hits_item ON rescan_hits (item_id);
CREATE INDEX rescan_hits_outcome ON rescan_hits (outcome, policy, item_id);

-- The number of those rows, so that no page counts them.
CREATE TABLE rescan_counts (
    policy  INTEGER NOT NULL,
    outcome TEXT    NOT NULL,
    hits    INTEGER NOT NULL,
    PRIMARY KEY (policy, outcome)
) WITHOUT ROWID;

-- One row.
CREATE TABLE takedown_cap (
    id        INTEGER PRIMARY KEY,
    version   INTEGER NOT NULL,
    daily     INTEGER NOT NULL,
    day       INTEGER NOT NULL, -- since 1970, in UTC: that of used and lifted
    used      INTEGER NOT NULL,
    lifted    INTEGER NOT NULL,
    releasing INTEGER NOT NULL  -- hits that the cap held back are being taken down
);
INSERT INTO takedown_cap VALUES (1, 0, 100, 0, 0, 0, 0);
