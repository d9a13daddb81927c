-- An agent's private template has the agent's id, and no name.
CREATE TABLE templates (
    id TEXT PRIMARY KEY,
    team_id TEXT NOT NULL REFERENCES teams (id),
    name TEXT COLLATE BINARY,
    created_at BIGINT NOT NULL,
    description TEXT NOT NULL DEFAULT '',
    in_catalog BIGINT NOT NULL DEFAULT 0,
    archived BIGINT NOT NULL DEFAULT 0,
    UNIQUE (team_id, name)
);
CREATE INDEX templates_in_catalog ON templates (in_catalog, name);

-- `based_on` is 0 for a version that was made from nothing, and `options` is JSON.
CREATE TABLE template_versions (
    template_id TEXT NOT NULL REFERENCES templates (id) ON DELETE CASCADE,
    version BIGINT NOT NULL,
    based_on BIGINT NOT NULL,
    options TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    -- `archived` is all of a version that ever changes. A private version is archived whenever its
    -- agent is on another, whatever the column says.
    archived BIGINT NOT NULL DEFAULT 0,
    note TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (template_id, version)
);

-- Versions never change, so `server_id` may name a server that has been removed since.
CREATE TABLE attachments (
    template_id TEXT NOT NULL,
    version BIGINT NOT NULL,
    server_id TEXT NOT NULL,
    position BIGINT NOT NULL,
    choices TEXT NOT NULL,
    PRIMARY KEY (template_id, version, server_id),
    FOREIGN KEY (template_id, version)
        REFERENCES template_versions (template_id, version) ON DELETE CASCADE
);
CREATE INDEX attachments_by_server ON attachments (server_id, template_id, version);

CREATE TABLE agents (
    id TEXT PRIMARY KEY,
    team_id TEXT NOT NULL REFERENCES teams (id),
    name TEXT COLLATE BINARY NOT NULL,
    template_id TEXT NOT NULL,
    version BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    open_to_members BIGINT NOT NULL DEFAULT 0,
    -- These belong to the agent and to no version, and are JSON.
    turned_off TEXT NOT NULL DEFAULT '[]',
    own_modes TEXT NOT NULL DEFAULT '{}',
    own_deferral TEXT NOT NULL DEFAULT '{}',
    previous TEXT NOT NULL DEFAULT 'null',
    UNIQUE (team_id, name),
    FOREIGN KEY (template_id, version) REFERENCES template_versions (template_id, version)
);
CREATE INDEX agents_by_version ON agents (template_id, version);

-- `number` is the change that made the key.
CREATE TABLE agent_keys (
    id TEXT PRIMARY KEY,
    agent_id TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
    number BIGINT NOT NULL,
    digest BLOB NOT NULL UNIQUE,
    hint TEXT NOT NULL,
    label TEXT NOT NULL,
    user_id TEXT,
    thread_id TEXT,
    created_at BIGINT NOT NULL,
    expires_at BIGINT,
    revoked_at BIGINT,
    -- `user_id` names a person or an application's user, and `user_name` is how logs show either.
    -- A key with an `application_id` was minted. `ends_with` is the person whose leaving revokes it.
    user_name TEXT,
    thread_name TEXT,
    application_id TEXT,
    created_by TEXT NOT NULL DEFAULT '',
    ends_with TEXT,
    last_used_at BIGINT,
    replaced_by TEXT,
    -- A signed-in client's, which is managed as a grant and never as a key.
    is_client BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX agent_keys_by_agent ON agent_keys (agent_id, number);
CREATE INDEX agent_keys_by_user ON agent_keys (user_id, number) WHERE user_id IS NOT NULL;
CREATE INDEX agent_keys_by_person ON agent_keys (ends_with) WHERE ends_with IS NOT NULL;
CREATE INDEX agent_keys_by_thread ON agent_keys (thread_id) WHERE thread_id IS NOT NULL;
CREATE INDEX standing_keys ON agent_keys (agent_id, number)
    WHERE application_id IS NULL AND is_client = 0;
CREATE INDEX minted_keys_by_expiry ON agent_keys (expires_at) WHERE application_id IS NOT NULL;
