-- One row. Every change locks it first, which puts the changes of all nodes in one order.
CREATE TABLE installation (
    change_number BIGINT NOT NULL,
    audit_head BLOB NOT NULL,
    -- All three are JSON.
    semantic_search TEXT,
    settings TEXT NOT NULL DEFAULT '{}',
    private_networks TEXT NOT NULL DEFAULT '[]'
);

-- One row: the installation's keys, wrapped by the master key. Only a rotation writes to it, so no
-- stale copy is left in the file.
CREATE TABLE keyring (
    wrapped BLOB NOT NULL
);

-- JSON that only the gateway can write: the retention setting, and what it has dropped.
CREATE TABLE signed_states (
    name TEXT PRIMARY KEY,
    state TEXT NOT NULL,
    signature BLOB NOT NULL
);
