-- When each agent last called each tool. It is drawn from the call log, and outlasts its retention.
CREATE TABLE tool_uses (
    team_id TEXT NOT NULL,
    agent_id TEXT NOT NULL,
    server_id TEXT NOT NULL,
    -- Percent-encoded, since a name may hold any character.
    tool TEXT NOT NULL,
    last_us BIGINT NOT NULL,
    PRIMARY KEY (team_id, agent_id, server_id, tool)
) WITHOUT ROWID;

-- How far each team's blocks have been read for that.
CREATE TABLE tool_use_progress (
    team_id TEXT PRIMARY KEY,
    last_sequence BIGINT NOT NULL
);
