CREATE TABLE machine (id TEXT NOT NULL) STRICT;

CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    -- Rises with every change to any run; the hub states the last one that it has.
    revision INTEGER NOT NULL UNIQUE,
    repo TEXT NOT NULL,
    -- The next start has something to finish: see RunState::is_unsettled.
    unsettled INTEGER NOT NULL,
    summary TEXT NOT NULL,
    private TEXT NOT NULL
) STRICT;
CREATE INDEX runs_unsettled ON runs (id) WHERE unsettled;

CREATE TABLE journal (
    run_id TEXT NOT NULL,
    segment INTEGER NOT NULL,
    key TEXT NOT NULL,
    -- The tree that the outcome is about, or empty when it holds for any.
    tree TEXT NOT NULL,
    outcome TEXT NOT NULL,
    PRIMARY KEY (run_id, segment, key)
) STRICT;

-- Apart from the run's state because it can list thousands of files.
CREATE TABLE setup_output (
    run_id TEXT NOT NULL,
    worktree TEXT NOT NULL,
    files TEXT NOT NULL,
    PRIMARY KEY (run_id, worktree)
) STRICT;

CREATE TABLE transcript (
    run_id TEXT NOT NULL,
    seq INTEGER NOT NULL,
    step_id TEXT NOT NULL,
    at INTEGER NOT NULL,
    entry TEXT NOT NULL,
    PRIMARY KEY (run_id, seq)
) STRICT;
CREATE INDEX transcript_by_step ON transcript (step_id, seq);
