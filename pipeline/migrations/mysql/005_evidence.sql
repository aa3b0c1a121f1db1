-- +goose Up

CREATE TABLE IF NOT EXISTS evidence (
    item_id BIGINT NOT NULL,
    id      VARBINARY(32) NOT NULL,
    jpeg    MEDIUMBLOB NOT NULL,
    PRIMARY KEY (item_id, id)
) ENGINE = InnoDB;
