CREATE TABLE secrets (
    id TEXT PRIMARY KEY,
    team_id TEXT NOT NULL REFERENCES teams (id),
    name TEXT COLLATE BINARY NOT NULL,
    kind TEXT NOT NULL,
    binding TEXT,
    sealed BLOB NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    UNIQUE (team_id, name)
);

CREATE TABLE servers (
    id TEXT PRIMARY KEY,
    team_id TEXT NOT NULL REFERENCES teams (id),
    layer TEXT NOT NULL,
    slug TEXT COLLATE BINARY NOT NULL,
    name TEXT NOT NULL,
    description TEXT NOT NULL,
    enabled BIGINT NOT NULL,
    stateless BIGINT NOT NULL,
    timeout_seconds BIGINT NOT NULL,
    endpoint TEXT NOT NULL,
    dialect TEXT NOT NULL,
    dialect_choice TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    is_system BIGINT NOT NULL DEFAULT 0,
    published_to_all BIGINT NOT NULL DEFAULT 0,
    -- Null for a server that needs no sign-in.
    sign_in TEXT,
    -- The last 401 of a server that was added with no sign-in, which discovery can start from.
    late_challenge TEXT,
    -- Repeats what `sign_in` says, so that a user's servers can be listed without reading them all.
    per_user BIGINT NOT NULL DEFAULT 0,
    -- Repeats what `sign_in` says too.
    toolkit TEXT,
    -- `change_signs` counts the reconnects and announcements that no check has followed up yet.
    change_signs BIGINT NOT NULL DEFAULT 0,
    checked_at BIGINT NOT NULL DEFAULT 0,
    check_error TEXT,
    check_leased_until BIGINT NOT NULL DEFAULT 0,
    -- A server's optional rate and concurrency limits, as JSON.
    limits TEXT NOT NULL DEFAULT '{}',
    UNIQUE (slug)
);
CREATE INDEX servers_by_team ON servers (team_id, slug);
CREATE INDEX per_user_servers ON servers (team_id, slug) WHERE per_user = 1;
CREATE INDEX toolkit_servers ON servers (team_id, slug) WHERE toolkit IS NOT NULL;
CREATE INDEX servers_by_check ON servers (checked_at) WHERE enabled = 1;
CREATE INDEX suspect_servers ON servers (checked_at) WHERE enabled = 1 AND change_signs > 0;

CREATE TABLE secret_uses (
    server_id TEXT NOT NULL REFERENCES servers (id) ON DELETE CASCADE,
    secret_id TEXT NOT NULL REFERENCES secrets (id),
    PRIMARY KEY (server_id, secret_id)
);
CREATE INDEX secret_uses_by_secret ON secret_uses (secret_id);

-- `state` is `accepted`, `pending` or `rejected`. `scan` sums up `assessment`, for lists of servers.
CREATE TABLE snapshots (
    id TEXT PRIMARY KEY,
    server_id TEXT NOT NULL REFERENCES servers (id) ON DELETE CASCADE,
    state TEXT NOT NULL,
    tool_count BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    scan TEXT,
    rules_version BIGINT NOT NULL DEFAULT 0,
    -- The large ones come last, because SQLite reads through every column before a wanted one.
    assessment TEXT NOT NULL DEFAULT '{}',
    definitions TEXT NOT NULL,
    UNIQUE (server_id, state)
);
CREATE INDEX snapshots_by_rules ON snapshots (rules_version);

-- The chosen teams that may use a platform server.
CREATE TABLE publications (
    server_id TEXT NOT NULL REFERENCES servers (id) ON DELETE CASCADE,
    team_id TEXT NOT NULL REFERENCES teams (id) ON DELETE CASCADE,
    PRIMARY KEY (server_id, team_id)
);
CREATE INDEX publications_by_team ON publications (team_id);
