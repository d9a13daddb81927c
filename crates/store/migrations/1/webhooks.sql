-- `sealed` holds the URL and the signing secrets; `shown_url` is the URL without its tokens.
-- Nothing is sent before `not_before`: the holder of `lease` is sending, or the receiver asked
-- for a pause. `last_number` is that of the newest delivery.
CREATE TABLE webhooks (
    id TEXT PRIMARY KEY,
    team_id TEXT NOT NULL REFERENCES teams (id) ON DELETE CASCADE,
    name TEXT COLLATE BINARY NOT NULL,
    shown_url TEXT NOT NULL,
    format TEXT NOT NULL,
    events TEXT NOT NULL,
    include_arguments BIGINT NOT NULL,
    state TEXT NOT NULL,
    sealed BLOB NOT NULL,
    old_secret_expires_at BIGINT,
    created_at BIGINT NOT NULL,
    failures BIGINT NOT NULL DEFAULT 0,
    dropped BIGINT NOT NULL DEFAULT 0,
    delivered_at BIGINT,
    last_number BIGINT NOT NULL DEFAULT 0,
    not_before BIGINT NOT NULL DEFAULT 0,
    lease TEXT,
    UNIQUE (team_id, name)
);

-- `due_at`, `data` and `arguments` are null once it is no longer pending. The last two are sealed.
CREATE TABLE webhook_deliveries (
    webhook_id TEXT NOT NULL REFERENCES webhooks (id) ON DELETE CASCADE,
    number BIGINT NOT NULL,
    id TEXT NOT NULL,
    event TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    due_at BIGINT,
    attempts BIGINT NOT NULL DEFAULT 0,
    attempted_at BIGINT,
    status BIGINT,
    error TEXT,
    data BLOB,
    arguments BLOB,
    PRIMARY KEY (webhook_id, number)
);
CREATE INDEX webhook_deliveries_due ON webhook_deliveries (webhook_id, due_at, number)
    WHERE due_at IS NOT NULL;
