-- The agent is empty in a user's own store.

ALTER TABLE requests ADD COLUMN agent TEXT NOT NULL DEFAULT '';
ALTER TABLE requests ADD COLUMN approver TEXT NOT NULL DEFAULT '';
ALTER TABLE requests ADD COLUMN ticket TEXT NOT NULL DEFAULT ''; -- of the call that used the approval
ALTER TABLE entries ADD COLUMN agent TEXT NOT NULL DEFAULT '';

CREATE TABLE new_memories (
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
    agent      TEXT NOT NULL,
    UNIQUE (key, subject, rule, scope, owner, agent)
);
INSERT INTO new_memories SELECT *, '' FROM memories;
DROP TABLE memories;
ALTER TABLE new_memories RENAME TO memories;

CREATE TABLE tokens (
    name       TEXT PRIMARY KEY,
    role       TEXT NOT NULL,
    hash       TEXT NOT NULL UNIQUE, -- SHA-256 of the secret
    created_at BIGINT NOT NULL,
    revoked_at BIGINT
);

CREATE TABLE policies (
    version INTEGER PRIMARY KEY,
    text    TEXT NOT NULL
);
