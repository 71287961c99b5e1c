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
INSERT INTO identity VALUES (hex(randomblob(16)));

-- A search covers the rule and the reason too, and can be held to a folder.
DROP INDEX entries_by_time;
ALTER TABLE entries ADD COLUMN dir TEXT NOT NULL DEFAULT '';
UPDATE entries SET
    dir = COALESCE(metadata ->> 'dir', ''),
    search = search || ' ' || lower((SELECT rule FROM kinds WHERE kinds.id = kind) || ' ' ||
        COALESCE(replace(metadata, '\u0000', '\ufffd') ->> 'reason', ''));
CREATE INDEX entries_by_time ON entries (created_at, id, kind, dir, search);

-- Which entries hold each run of three characters. It is filled later, in batches, so that no call waits for it.
-- A rowid is the entry's hour, shifted left by 32 bits, and its id. So it is read in the order of time.
CREATE VIRTUAL TABLE trigrams USING fts5 (
    search, tokenize = 'trigram case_sensitive 1', detail = none, content = '', contentless_delete = 1
);
CREATE TABLE indexed (last_id INTEGER NOT NULL);
INSERT INTO indexed VALUES (0);
