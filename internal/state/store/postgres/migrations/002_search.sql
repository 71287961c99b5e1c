-- Why an approval of the request has had, or would have, no effect.
ALTER TABLE requests ADD COLUMN obsolete TEXT NOT NULL DEFAULT '';

-- Memories that can be restored. No query for those in force can meet one by mistake.
CREATE TABLE forgotten (
    id           TEXT PRIMARY KEY,
    subject      TEXT NOT NULL,
    key          TEXT NOT NULL,
    rule         TEXT NOT NULL,
    scope        TEXT NOT NULL,
    owner        TEXT NOT NULL,
    action       TEXT NOT NULL,
    reason       TEXT NOT NULL,
    preview      TEXT NOT NULL,
    created_at   BIGINT NOT NULL,
    agent        TEXT NOT NULL,
    forgotten_at BIGINT NOT NULL
);

-- One row, by which a machine knows its team's server at any address.
CREATE TABLE identity (id TEXT NOT NULL);
INSERT INTO identity VALUES (md5(random()::text || clock_timestamp()::text));

-- A search covers the rule and the reason too, and can be held to a folder. PostgreSQL reads no JSON with a NUL.
ALTER TABLE entries ADD COLUMN dir TEXT NOT NULL DEFAULT '';
UPDATE entries SET
    dir = COALESCE(replace(metadata, '\u0000', '\ufffd')::json ->> 'dir', ''),
    search = search || ' ' || lower((SELECT rule FROM kinds WHERE kinds.id = kind) || ' ' ||
        COALESCE(replace(metadata, '\u0000', '\ufffd')::json ->> 'reason', ''));
