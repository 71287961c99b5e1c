-- The tables are those of SQLite, whose migrations explain them.
-- Times are milliseconds since the epoch.

CREATE TABLE requests (
    id         TEXT COLLATE "C" PRIMARY KEY,
    agent      TEXT NOT NULL,
    session    TEXT NOT NULL,
    digest     TEXT NOT NULL,
    status     TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    decided_at BIGINT,
    approver   TEXT NOT NULL DEFAULT '',
    note       TEXT NOT NULL DEFAULT '',
    heard      BOOLEAN NOT NULL DEFAULT FALSE,
    ticket     TEXT NOT NULL DEFAULT '',
    question   TEXT NOT NULL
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
    agent      TEXT NOT NULL,
    UNIQUE (key, subject, rule, scope, owner, agent)
);

CREATE TABLE attendants (
    name  TEXT PRIMARY KEY,
    until BIGINT NOT NULL
);

CREATE TABLE kinds (
    id         BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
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

-- One transaction writes at a time, so ids appear in order, as readers who follow them need.
CREATE TABLE entries (
    id         BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    created_at BIGINT NOT NULL,
    kind       BIGINT NOT NULL,
    agent      TEXT NOT NULL,
    session    TEXT NOT NULL,
    call       TEXT NOT NULL,
    search     TEXT NOT NULL,
    metadata   TEXT NOT NULL
);
CREATE INDEX entries_by_kind ON entries (kind, created_at);
CREATE INDEX entries_by_call ON entries (session, call);
CREATE INDEX entries_by_agent ON entries (agent, created_at);
CREATE INDEX entries_by_time ON entries (created_at, id);

CREATE TABLE tallies (
    kind    BIGINT NOT NULL,
    hour    BIGINT NOT NULL,
    entries BIGINT NOT NULL,
    PRIMARY KEY (kind, hour)
);
CREATE INDEX tallies_emptied ON tallies (kind) WHERE entries = 0;

CREATE FUNCTION tally() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    IF TG_OP <> 'DELETE' THEN
        INSERT INTO tallies SELECT kind, created_at / 3600000, COUNT(*) FROM added GROUP BY 1, 2
            ON CONFLICT (kind, hour) DO UPDATE SET entries = tallies.entries + excluded.entries;
    END IF;
    IF TG_OP <> 'INSERT' THEN
        UPDATE tallies SET entries = tallies.entries - gone.entries
            FROM (SELECT kind, created_at / 3600000 AS hour, COUNT(*) AS entries FROM removed GROUP BY 1, 2) AS gone
            WHERE tallies.kind = gone.kind AND tallies.hour = gone.hour;
        DELETE FROM tallies WHERE entries = 0;
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER tally_new AFTER INSERT ON entries REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION tally();
CREATE TRIGGER tally_changed AFTER UPDATE ON entries REFERENCING NEW TABLE AS added OLD TABLE AS removed
    FOR EACH STATEMENT EXECUTE FUNCTION tally();
CREATE TRIGGER tally_gone AFTER DELETE ON entries REFERENCING OLD TABLE AS removed
    FOR EACH STATEMENT EXECUTE FUNCTION tally();

CREATE TABLE journals (
    id     TEXT COLLATE "C" PRIMARY KEY,
    folded BIGINT NOT NULL
);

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

-- A notice only says that there is news, so a replica that misses one loses nothing but time.
CREATE FUNCTION wake() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NOTIFY stile;
    RETURN NULL;
END $$;
CREATE TRIGGER wake AFTER INSERT OR UPDATE OF decided_at ON requests FOR EACH STATEMENT EXECUTE FUNCTION wake();
CREATE TRIGGER wake AFTER INSERT ON entries FOR EACH STATEMENT EXECUTE FUNCTION wake();
