-- These three are used on PostgreSQL only, and a backup needs none of their rows.

-- A row for each of the latest transactions: its last change, the audit heads before and after it,
-- and as JSON what it touched.
CREATE TABLE recent_changes (
    number BIGINT PRIMARY KEY,
    follows BLOB NOT NULL,
    head BLOB NOT NULL,
    touched TEXT NOT NULL
);

-- One row, with a keyed digest of the token that the node which started last had.
CREATE TABLE operator_token (
    id BIGINT PRIMARY KEY,
    mark BLOB NOT NULL
);

-- When the wrong passwords for an email address will all have been forgiven. `account` is keyed.
CREATE TABLE password_guesses (
    account BLOB PRIMARY KEY,
    clear_at BIGINT NOT NULL
);
