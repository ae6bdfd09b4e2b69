-- Where each agent has worked. A later row is a later turn.
CREATE TABLE workdirs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    agent_id TEXT NOT NULL,
    run_id TEXT NOT NULL,
    worktree TEXT NOT NULL,
    UNIQUE (agent_id, run_id, worktree)
) STRICT;

INSERT INTO workdirs (agent_id, run_id, worktree)
SELECT summary ->> '$.agents[0].id', runs.id, worktrees.key
FROM runs, json_each(private, '$.worktrees') AS worktrees
ORDER BY revision;

-- Tool calls that write, until the hub has answered them.
CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    call TEXT NOT NULL
) STRICT;
