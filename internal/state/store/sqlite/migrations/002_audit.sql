-- A kind is one mix of the values that entries are filtered by. A million
-- entries have a few hundred kinds, so one index serves every mix of filters.
CREATE TABLE kinds (
    id         INTEGER PRIMARY KEY,
    actor      TEXT NOT NULL,
    action     TEXT NOT NULL,
    host       TEXT NOT NULL,
    resource   TEXT NOT NULL,
    risk       TEXT NOT NULL,
    permission TEXT NOT NULL,
    result     TEXT NOT NULL,
    rule       TEXT NOT NULL,
    decided_by TEXT NOT NULL,
    UNIQUE (actor, action, host, resource, risk, permission, result, rule, decided_by)
);

CREATE TABLE entries (
    id         INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused, since readers follow it
    created_at BIGINT NOT NULL,
    kind       INTEGER NOT NULL,
    session    TEXT NOT NULL,
    call       TEXT NOT NULL,
    search     TEXT NOT NULL, -- the subject in lower case
    metadata   TEXT NOT NULL  -- JSON
);
CREATE INDEX entries_by_kind ON entries (kind, created_at);
CREATE INDEX entries_by_call ON entries (session, call);
-- A search reads this index and leaves the table alone.
CREATE INDEX entries_by_time ON entries (created_at, id, kind, search);

-- How many entries of each kind each hour holds, since counting them is slow.
CREATE TABLE tallies (
    kind    INTEGER NOT NULL,
    hour    BIGINT NOT NULL, -- since the epoch
    entries INTEGER NOT NULL,
    PRIMARY KEY (kind, hour)
) WITHOUT ROWID;

CREATE TRIGGER tally_new AFTER INSERT ON entries BEGIN
    INSERT INTO tallies VALUES (NEW.kind, NEW.created_at / 3600000, 1) ON CONFLICT DO UPDATE SET entries = entries + 1;
END;
CREATE TRIGGER tally_changed AFTER UPDATE OF kind ON entries BEGIN
    UPDATE tallies SET entries = entries - 1 WHERE kind = OLD.kind AND hour = OLD.created_at / 3600000;
    INSERT INTO tallies VALUES (NEW.kind, NEW.created_at / 3600000, 1) ON CONFLICT DO UPDATE SET entries = entries + 1;
END;
CREATE TRIGGER tally_gone AFTER DELETE ON entries BEGIN
    UPDATE tallies SET entries = entries - 1 WHERE kind = OLD.kind AND hour = OLD.created_at / 3600000;
END;
CREATE TRIGGER tally_emptied AFTER UPDATE ON tallies WHEN NEW.entries = 0 BEGIN
    DELETE FROM tallies WHERE kind = NEW.kind AND hour = NEW.hour;
END;

-- How many bytes of each journal file are in entries.
CREATE TABLE journals (
    id     TEXT PRIMARY KEY,
    folded BIGINT NOT NULL
);
