-- The running nodes, on PostgreSQL. Each renews its own row, and with it all its leases.
CREATE TABLE lease_holders (
    id TEXT PRIMARY KEY,
    url TEXT NOT NULL,
    is_draining BIGINT NOT NULL DEFAULT 0,
    renewed_at BIGINT NOT NULL
);

-- Where the sessions and processes of one caller, or the shared ones of one team, live.
CREATE TABLE leases (
    name TEXT PRIMARY KEY,
    holder_id TEXT NOT NULL REFERENCES lease_holders (id) ON DELETE CASCADE
);
CREATE INDEX leases_by_holder ON leases (holder_id);
