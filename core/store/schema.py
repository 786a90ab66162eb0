"""The database's tables, in today's format. A migration must arrive at the same columns."""

FORMAT = 6
FILE_NAME = "project.db"

TABLES = """
CREATE TABLE state (
    settings TEXT NOT NULL,                -- its number of clusters is that before any fix
    auto_refine INTEGER NOT NULL DEFAULT 1,
    requested INTEGER NOT NULL DEFAULT 0,  -- someone asked for a refinement
    changed_at REAL DEFAULT 0,             -- null once a job has taken in every change
    data TEXT NOT NULL,                    -- the manifest of the present data
    overlap REAL NOT NULL DEFAULT 0.1,     -- the share of questions that go to two people
    unused_id INTEGER NOT NULL DEFAULT 0   -- no cluster has had it, or any id above it
);
CREATE TABLE data_states (
    id INTEGER PRIMARY KEY,                -- the log begins with the first
    manifest TEXT NOT NULL UNIQUE,
    lineage TEXT NOT NULL                  -- [features id, rows] of those it grew from, and its own
);
CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    -- One of answer, fix, retract, retract-all, return, data, choose, undo and redo. Or preset,
    -- for choices or data that nobody can undo. Or one that only names what its parts do: assign,
    -- import, settle, mend, confirm, adopt, divide, or repeat.
    action TEXT NOT NULL,
    target INTEGER REFERENCES events,      -- the event replaced, withdrawn, undone or returned to
    a INTEGER, b INTEGER, kind TEXT, author TEXT,
    key TEXT UNIQUE,
    at REAL NOT NULL,
    whose TEXT,                            -- the author whose work a retract-all withdraws
    insist INTEGER NOT NULL DEFAULT 1,
    data TEXT,                             -- the manifest that a return or new data switches to
    chosen TEXT,                           -- for each subject of a choice, its old and new value
    part_of INTEGER REFERENCES events,     -- the first event of its action, if it is a later one
    version INTEGER,                       -- that is returned to
    shown INTEGER,                         -- the current version, which the event replaces
    claims TEXT                            -- by id, whether it wants each earlier answer or fix
);
CREATE TABLE fixes (                       -- and assignments
    event INTEGER PRIMARY KEY REFERENCES events,
    kind TEXT NOT NULL, cluster INTEGER NOT NULL, size INTEGER NOT NULL, change INTEGER NOT NULL,
    -- Sorted numbers, as the differences between them: 32 bits each, little-endian, in zlib.
    rows BLOB NOT NULL, peers BLOB NOT NULL, strays BLOB NOT NULL, overruled BLOB NOT NULL,
    name TEXT NOT NULL DEFAULT '',         -- of an assignment's group
    source INTEGER NOT NULL DEFAULT -1,    -- a fix's other cluster, or -2 for the group Other
    labelled_by TEXT NOT NULL DEFAULT ''   -- an assignment's `Source`
);
CREATE TABLE versions (
    number INTEGER PRIMARY KEY,
    method TEXT NOT NULL,
    clusters INTEGER NOT NULL,
    moved INTEGER NOT NULL,
    scores TEXT NOT NULL,
    error_rate REAL,
    last_event INTEGER NOT NULL,
    settings TEXT NOT NULL,
    at REAL NOT NULL,
    edition TEXT NOT NULL,                 -- the id of the features that it was trained on
    pinned INTEGER NOT NULL DEFAULT 0,
    origin INTEGER REFERENCES versions,    -- the version that it is a copy of
    learned_from_labels INTEGER NOT NULL DEFAULT 0,
    data TEXT,                             -- its manifest, if that is known
    made_after INTEGER NOT NULL DEFAULT 0  -- an event. An adopted run has not taken it all in.
);
CREATE TABLE audits (
    id INTEGER PRIMARY KEY,
    version INTEGER NOT NULL REFERENCES versions,
    a INTEGER NOT NULL, b INTEGER NOT NULL, stratum INTEGER NOT NULL,
    inside INTEGER NOT NULL, close INTEGER NOT NULL, far INTEGER NOT NULL,  -- the strata's sizes
    verdict TEXT                           -- the log says who gave it and when
);
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY,
    state TEXT NOT NULL,                   -- running, done, failed, cancelled, postponed, killed
    stage TEXT NOT NULL DEFAULT '',
    fraction REAL NOT NULL DEFAULT 0,
    message TEXT NOT NULL DEFAULT '',
    cancelling INTEGER NOT NULL DEFAULT 0
);
"""
