-- The call log. It has no foreign keys: a record outlives whatever it names.

-- Entries that a node has committed and nobody has folded yet. SQLite keeps them in files instead.
CREATE TABLE call_journal (
    number BIGINT NOT NULL,
    run TEXT NOT NULL,
    frames BLOB NOT NULL,
    PRIMARY KEY (number, run)
);

-- How far each journal file, or each run's part of call_journal, has been folded.
CREATE TABLE call_progress (
    source TEXT PRIMARY KEY,
    folded BIGINT NOT NULL
);

CREATE TABLE open_calls (
    run TEXT NOT NULL,
    number BIGINT NOT NULL,
    team_id TEXT NOT NULL,
    started_us BIGINT NOT NULL,
    frame BLOB NOT NULL,
    PRIMARY KEY (run, number)
);
CREATE INDEX open_calls_by_time ON open_calls (team_id, started_us);

-- Apart from the blocks, so that dropping blocks never makes a sequence number come twice.
CREATE TABLE call_sequences (
    team_id TEXT PRIMARY KEY,
    last_sequence BIGINT NOT NULL,
    last_sealed BIGINT NOT NULL
);

CREATE TABLE call_blocks (
    team_id TEXT NOT NULL,
    last_sequence BIGINT NOT NULL,
    records BIGINT NOT NULL,
    earliest_us BIGINT NOT NULL,
    latest_us BIGINT NOT NULL,
    hints BLOB NOT NULL,
    PRIMARY KEY (team_id, last_sequence)
);
CREATE INDEX call_blocks_by_time ON call_blocks (team_id, latest_us, last_sequence);
CREATE INDEX call_blocks_by_age ON call_blocks (latest_us, team_id, last_sequence);

-- A row for each field of each block, so that a query reads only the fields that it uses.
CREATE TABLE call_columns (
    team_id TEXT NOT NULL,
    last_sequence BIGINT NOT NULL,
    field BIGINT NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (team_id, last_sequence, field)
);
