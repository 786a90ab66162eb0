"""The database's tables, in today's format."""

FORMAT = 5
FILE_NAME = "project.db"

OVERLAP_COLUMN = "overlap REAL NOT NULL DEFAULT 0.1"  # the share of questions that go to two people
LEARNED_FROM_LABELS_COLUMN = "learned_from_labels INTEGER NOT NULL DEFAULT 0"
INSIST_COLUMN = "insist INTEGER NOT NULL DEFAULT 1"
UNUSED_ID_COLUMN = "unused_id INTEGER NOT NULL DEFAULT 0"  # no cluster has had it, or any above it
GROUP_NAME_COLUMN = "name TEXT NOT NULL DEFAULT ''"
NAMES_TABLE = """CREATE TABLE names (
    cluster INTEGER UNIQUE,                -- null for a name that is only listed
    name TEXT NOT NULL                     -- empty where the user took a name away
)"""
FIXES_TABLE = """CREATE TABLE fixes (
    event INTEGER PRIMARY KEY REFERENCES events,
    kind TEXT NOT NULL, cluster INTEGER NOT NULL, size INTEGER NOT NULL, change INTEGER NOT NULL,
    -- Sorted numbers, as the differences between them: 32 bits each, little-endian, in zlib.
    rows BLOB NOT NULL, peers BLOB NOT NULL, rivals BLOB NOT NULL, strays BLOB NOT NULL,
    overruled BLOB NOT NULL
)"""
AUDITS_TABLE = """CREATE TABLE audits (
    id INTEGER PRIMARY KEY,
    version INTEGER NOT NULL REFERENCES versions,
    a INTEGER NOT NULL, b INTEGER NOT NULL, stratum INTEGER NOT NULL,
    inside INTEGER NOT NULL, close INTEGER NOT NULL, far INTEGER NOT NULL,  -- the strata's sizes
    verdict TEXT, author TEXT, at REAL
)"""
TABLES = f"""
{NAMES_TABLE};
{FIXES_TABLE};
ALTER TABLE fixes ADD COLUMN {GROUP_NAME_COLUMN};
{AUDITS_TABLE};
CREATE TABLE state (
    settings TEXT NOT NULL,                -- its number of clusters is that before any fix
    auto_refine INTEGER NOT NULL DEFAULT 1,
    requested INTEGER NOT NULL DEFAULT 0,  -- someone asked for a refinement
    changed_at REAL DEFAULT 0,             -- null once a job has taken in every change
    data TEXT NOT NULL,                    -- the manifest of the data
    {OVERLAP_COLUMN},
    {UNUSED_ID_COLUMN}
);
CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    action TEXT NOT NULL,                  -- answer, fix, retract, retract-all, return, undo, redo
    target INTEGER REFERENCES events,      -- the event replaced, withdrawn or returned to
    a INTEGER, b INTEGER, kind TEXT, author TEXT,
    key TEXT UNIQUE,
    at REAL NOT NULL,
    whose TEXT,                            -- the author whose work a retract-all withdraws
    {INSIST_COLUMN}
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
    origin INTEGER REFERENCES versions,    -- the version that it is a return to
    {LEARNED_FROM_LABELS_COLUMN}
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
