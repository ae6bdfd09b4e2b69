-- One text for SQLite and PostgreSQL: only TEXT and BIGINT, with times in Unix milliseconds.

CREATE TABLE workspaces (
    id TEXT PRIMARY KEY,
    -- 1 for the workspace that the first start made.
    is_first BIGINT NOT NULL,
    last_event BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE UNIQUE INDEX workspaces_first ON workspaces (is_first) WHERE is_first = 1;

-- A removed member or machine keeps its row, so that what it made keeps its name.
CREATE TABLE members (
    id TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL,
    role TEXT NOT NULL,
    -- An Argon2 hash, with its salt and costs.
    password TEXT,
    removed BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE UNIQUE INDEX members_by_name ON members (workspace_id, folded_name) WHERE removed = 0;
-- Signing in names no workspace.
CREATE UNIQUE INDEX members_by_account ON members (folded_name) WHERE password IS NOT NULL;

CREATE TABLE credentials (
    id TEXT PRIMARY KEY,
    member_id TEXT NOT NULL REFERENCES members (id),
    kind TEXT NOT NULL,
    -- The member's agent or machine that it stands for.
    holder_id TEXT,
    name TEXT NOT NULL,
    hash TEXT NOT NULL UNIQUE,
    created_at BIGINT NOT NULL,
    expires_at BIGINT
);
CREATE INDEX credentials_by_expiry ON credentials (expires_at);
CREATE INDEX credentials_by_member ON credentials (member_id);

CREATE TABLE machines (
    id TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    owner_id TEXT NOT NULL REFERENCES members (id),
    name TEXT NOT NULL,
    -- The daemon's storage, whose revisions last_revision counts.
    storage_id TEXT,
    -- 1 once its token has been used, after which no other storage may use it.
    is_bound BIGINT NOT NULL,
    last_revision BIGINT NOT NULL,
    version TEXT,
    private_paths TEXT NOT NULL,
    removed BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX machines_by_workspace ON machines (workspace_id, created_at);

CREATE TABLE agents (
    id TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    owner_id TEXT NOT NULL REFERENCES members (id),
    machine_id TEXT NOT NULL REFERENCES machines (id),
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL,
    provider TEXT,
    model TEXT,
    effort TEXT,
    repo TEXT,
    trust TEXT,
    created_at BIGINT NOT NULL,
    UNIQUE (workspace_id, folded_name)
);

CREATE TABLE review_readers (
    agent_id TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
    member_id TEXT NOT NULL REFERENCES members (id),
    PRIMARY KEY (agent_id, member_id)
);

CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    name TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX projects_by_workspace ON projects (workspace_id, created_at);

CREATE TABLE project_members (
    member_id TEXT NOT NULL REFERENCES members (id),
    project_id TEXT NOT NULL REFERENCES projects (id),
    role TEXT NOT NULL,
    PRIMARY KEY (member_id, project_id)
);

CREATE TABLE invitations (
    id TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    project_id TEXT REFERENCES projects (id),
    role TEXT NOT NULL,
    member_id TEXT NOT NULL REFERENCES members (id),
    hash TEXT NOT NULL UNIQUE,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);

CREATE TABLE repositories (
    id TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    project_id TEXT NOT NULL REFERENCES projects (id),
    machine_id TEXT NOT NULL REFERENCES machines (id),
    name TEXT NOT NULL,
    path TEXT NOT NULL,
    -- A removed repository keeps its row, so that adding it again finds its project and runs.
    removed BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    UNIQUE (machine_id, path, project_id)
);
CREATE INDEX repositories_by_workspace ON repositories (workspace_id, created_at);

-- Channels, boards and DMs, and the threads and task discussions under them.
CREATE TABLE channels (
    id TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    kind TEXT NOT NULL,
    -- The channel that says who may read this one. For one at the top, itself.
    root_id TEXT NOT NULL,
    project_id TEXT REFERENCES projects (id),
    name TEXT,
    maker_id TEXT REFERENCES members (id),
    -- A DM's two sides, in order.
    sides TEXT UNIQUE,
    parent_message_id TEXT UNIQUE,
    task_id TEXT UNIQUE,
    last_seq BIGINT NOT NULL,
    -- 1 once its task is deleted.
    closed BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE UNIQUE INDEX channels_board ON channels (project_id) WHERE kind = 'board';
CREATE INDEX channels_by_kind ON channels (workspace_id, kind);

-- In a private channel or a DM, and for an agent anywhere, a row lets in. Otherwise it only follows.
CREATE TABLE participants (
    channel_id TEXT NOT NULL REFERENCES channels (id),
    -- A member or an agent.
    actor_id TEXT NOT NULL,
    read_seq BIGINT NOT NULL,
    PRIMARY KEY (channel_id, actor_id)
) /* WITHOUT ROWID */;
CREATE INDEX participants_by_actor ON participants (actor_id);

CREATE TABLE messages (
    id TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    -- Rises within the workspace. In hex it is the short id of the message's thread.
    ordinal BIGINT NOT NULL,
    channel_id TEXT NOT NULL REFERENCES channels (id),
    -- Counts from 1 within the channel.
    seq BIGINT NOT NULL,
    kind TEXT NOT NULL,
    -- A member or an agent, and what they were called then.
    author_id TEXT NOT NULL,
    author_name TEXT NOT NULL,
    text TEXT NOT NULL,
    retry_key TEXT,
    run_id TEXT,
    review_id TEXT,
    commit_id TEXT,
    created_at BIGINT NOT NULL,
    UNIQUE (workspace_id, ordinal),
    UNIQUE (channel_id, seq),
    UNIQUE (channel_id, author_id, retry_key)
);

CREATE TABLE summonses (
    id TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    message_id TEXT NOT NULL REFERENCES messages (id),
    -- Its message's.
    ordinal BIGINT NOT NULL,
    -- Where the agent works and answers.
    channel_id TEXT NOT NULL REFERENCES channels (id),
    agent_id TEXT NOT NULL,
    agent_name TEXT NOT NULL,
    machine_id TEXT NOT NULL REFERENCES machines (id),
    repo TEXT,
    -- The person whose message began the chain, and how many agents stand between.
    asker_id TEXT NOT NULL REFERENCES members (id),
    chain TEXT NOT NULL,
    hops BIGINT NOT NULL,
    approved BIGINT NOT NULL,
    state TEXT NOT NULL,
    reason TEXT,
    -- Settled before the machine is asked, so that asking again cannot double it.
    run_id TEXT,
    opens_run BIGINT NOT NULL,
    -- What its turns spent. The cost is in millionths of a dollar.
    tokens BIGINT NOT NULL,
    cost BIGINT NOT NULL
);
CREATE INDEX summonses_by_message ON summonses (message_id);
CREATE INDEX summonses_by_machine ON summonses (machine_id, state, ordinal);
CREATE INDEX summonses_by_chain ON summonses (chain);
CREATE INDEX summonses_by_run ON summonses (run_id, ordinal);

CREATE TABLE tasks (
    id TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    project_id TEXT NOT NULL REFERENCES projects (id),
    number BIGINT NOT NULL,
    -- Orders the whole board.
    position BIGINT NOT NULL,
    removed BIGINT NOT NULL,
    card TEXT NOT NULL,
    UNIQUE (project_id, number)
);

CREATE TABLE inbox (
    id TEXT PRIMARY KEY,
    member_id TEXT NOT NULL REFERENCES members (id),
    -- What it is about. A newer item on the same topic replaces it.
    topic TEXT NOT NULL,
    ordinal BIGINT NOT NULL,
    -- It shows only while the member may read this channel.
    channel_id TEXT,
    -- 1 for one that stays until it is answered.
    pinned BIGINT NOT NULL,
    item TEXT NOT NULL,
    UNIQUE (topic, member_id)
);
CREATE INDEX inbox_by_member ON inbox (member_id, ordinal);

CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    thread_id TEXT NOT NULL REFERENCES channels (id),
    machine_id TEXT NOT NULL REFERENCES machines (id),
    -- Rises with the time of creation; lists are ordered and paged by it.
    ordinal BIGINT NOT NULL,
    summary TEXT NOT NULL,
    UNIQUE (workspace_id, ordinal)
);
CREATE INDEX runs_by_thread ON runs (thread_id, ordinal);

-- The search index: for each term, the ordinals of the runs, or of the messages, that have it.
CREATE TABLE terms (
    term BIGINT NOT NULL,
    ordinal BIGINT NOT NULL,
    PRIMARY KEY (term, ordinal)
) /* WITHOUT ROWID */;

CREATE TABLE reviews (
    id TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    -- The id of the run, conversation, agent or member whose readers are its readers.
    audience TEXT NOT NULL,
    machine_id TEXT NOT NULL REFERENCES machines (id),
    agent_id TEXT,
    target TEXT NOT NULL,
    -- What makes it this review and no other. Null for a result.
    identity TEXT,
    -- Rises with each folder that the member opens. Null for one that is not on their list.
    opened BIGINT,
    -- 1 while no context points at it. It keeps its comments for when one does again.
    closed BIGINT NOT NULL,
    UNIQUE (machine_id, identity)
);
CREATE INDEX reviews_by_audience ON reviews (audience, opened);

-- One slot for each agent in each conversation, and one on its own page.
CREATE TABLE review_contexts (
    id TEXT PRIMARY KEY REFERENCES reviews (id),
    -- The conversation, or the agent.
    audience TEXT NOT NULL,
    agent_id TEXT NOT NULL REFERENCES agents (id),
    -- On a task, the normalized target, which only one agent may hold.
    claim TEXT,
    context TEXT NOT NULL,
    UNIQUE (audience, agent_id),
    UNIQUE (audience, claim)
);

-- Comments and their replies. A comment is its own first remark.
CREATE TABLE remarks (
    id TEXT PRIMARY KEY,
    review_id TEXT NOT NULL REFERENCES reviews (id),
    -- Rises within the review.
    seq BIGINT NOT NULL,
    comment_id TEXT NOT NULL,
    -- For an agent's reply, its owner.
    author_id TEXT NOT NULL REFERENCES members (id),
    agent_id TEXT,
    agent_name TEXT,
    retry_key TEXT,
    text TEXT NOT NULL,
    -- Null for a reply.
    anchor TEXT,
    resolved BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    edited_at BIGINT,
    sent_at BIGINT,
    UNIQUE (review_id, seq)
);

CREATE TABLE audit (
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    seq BIGINT NOT NULL,
    member_id TEXT NOT NULL REFERENCES members (id),
    machine_id TEXT REFERENCES machines (id),
    action TEXT NOT NULL,
    detail TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (workspace_id, seq)
) /* WITHOUT ROWID */;

CREATE TABLE events (
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    seq BIGINT NOT NULL,
    -- The id of the thing whose readers are told. Without one, everybody is.
    audience TEXT,
    change TEXT NOT NULL,
    PRIMARY KEY (workspace_id, seq)
) /* WITHOUT ROWID */;
