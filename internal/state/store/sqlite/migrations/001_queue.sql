-- Times are milliseconds since the epoch.

CREATE TABLE requests (
    id         TEXT PRIMARY KEY,
    session    TEXT NOT NULL,
    digest     TEXT NOT NULL,
    status     TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    decided_at BIGINT,
    note       TEXT NOT NULL DEFAULT '',
    heard      BOOLEAN NOT NULL DEFAULT FALSE,
    question   TEXT NOT NULL -- JSON
);
CREATE INDEX requests_by_digest ON requests (digest);
CREATE INDEX requests_by_status ON requests (status, expires_at);
CREATE INDEX requests_by_time ON requests (created_at);

CREATE TABLE memories (
    id         TEXT PRIMARY KEY,
    subject    TEXT NOT NULL,
    key        TEXT NOT NULL,
    rule       TEXT NOT NULL,
    scope      TEXT NOT NULL,
    owner      TEXT NOT NULL,
    action     TEXT NOT NULL,
    reason     TEXT NOT NULL,
    preview    TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    UNIQUE (key, subject, rule, scope, owner)
);

CREATE TABLE attendants (
    name  TEXT PRIMARY KEY,
    until BIGINT NOT NULL
);
