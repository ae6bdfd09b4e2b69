-- One text for SQLite and PostgreSQL: only TEXT and BIGINT, with times in Unix milliseconds.

CREATE TABLE workspaces (
    id TEXT PRIMARY KEY,
    -- 1 for the workspace that the first start made.
    is_first BIGINT NOT NULL,
    last_event BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE UNIQUE INDEX workspaces_first ON workspaces (is_first) WHERE is_first = 1;

CREATE TABLE members (
    id TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX members_by_workspace ON members (workspace_id, role);

CREATE TABLE credentials (
    id TEXT PRIMARY KEY,
    member_id TEXT NOT NULL REFERENCES members (id),
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    hash TEXT NOT NULL UNIQUE,
    created_at BIGINT NOT NULL,
    expires_at BIGINT
);
CREATE INDEX credentials_by_expiry ON credentials (expires_at);

CREATE TABLE machines (
    id TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    owner_id TEXT NOT NULL REFERENCES members (id),
    name TEXT NOT NULL,
    last_revision BIGINT NOT NULL,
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
    created_at BIGINT NOT NULL,
    UNIQUE (workspace_id, folded_name)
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

-- Boards and threads. A thread is a channel that hangs off a message.
CREATE TABLE channels (
    id TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    project_id TEXT REFERENCES projects (id),
    kind TEXT NOT NULL,
    name TEXT,
    parent_message_id TEXT UNIQUE,
    created_at BIGINT NOT NULL
);
CREATE UNIQUE INDEX channels_board ON channels (project_id) WHERE kind = 'board';

CREATE TABLE messages (
    id TEXT PRIMARY KEY,
    channel_id TEXT NOT NULL REFERENCES channels (id),
    -- Counts from 1 within the channel.
    seq BIGINT NOT NULL,
    member_id TEXT REFERENCES members (id),
    text TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    UNIQUE (channel_id, seq)
);

CREATE TABLE runs (
    id TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    project_id TEXT NOT NULL REFERENCES projects (id),
    thread_id TEXT NOT NULL REFERENCES channels (id),
    machine_id TEXT NOT NULL REFERENCES machines (id),
    -- Rises with the time of creation; lists are ordered and paged by it.
    ordinal BIGINT NOT NULL,
    summary TEXT NOT NULL,
    UNIQUE (workspace_id, ordinal)
);

-- The search index: for each term, the ordinals of the runs that have it.
CREATE TABLE run_terms (
    term BIGINT NOT NULL,
    ordinal BIGINT NOT NULL,
    PRIMARY KEY (term, ordinal)
) /* WITHOUT ROWID */;

CREATE TABLE reviews (
    id TEXT PRIMARY KEY,
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    -- A result is its project's, and a folder is the machine's owner's alone.
    project_id TEXT REFERENCES projects (id),
    member_id TEXT REFERENCES members (id),
    machine_id TEXT NOT NULL REFERENCES machines (id),
    target TEXT NOT NULL,
    -- A folder's kind and path.
    folder TEXT,
    -- Rises with each folder that the member opens. Null for one that is not on their list.
    opened BIGINT,
    UNIQUE (machine_id, folder)
);
CREATE INDEX reviews_by_member ON reviews (member_id, opened);

-- Comments and their replies. A comment is its own first remark.
CREATE TABLE remarks (
    id TEXT PRIMARY KEY,
    review_id TEXT NOT NULL REFERENCES reviews (id),
    -- Rises within the review.
    seq BIGINT NOT NULL,
    comment_id TEXT NOT NULL,
    author_id TEXT NOT NULL REFERENCES members (id),
    text TEXT NOT NULL,
    -- Null for a reply.
    anchor TEXT,
    resolved BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    edited_at BIGINT,
    sent_at BIGINT,
    UNIQUE (review_id, seq)
);

CREATE TABLE events (
    workspace_id TEXT NOT NULL REFERENCES workspaces (id),
    seq BIGINT NOT NULL,
    -- Only this member, or those who may see this project, are told. With neither, everybody is.
    project_id TEXT,
    member_id TEXT,
    change TEXT NOT NULL,
    PRIMARY KEY (workspace_id, seq)
) /* WITHOUT ROWID */;
