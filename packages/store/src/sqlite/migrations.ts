/** Migration N takes a store from format N to N + 1. A released one never changes. */
export const migrations: readonly string[] = [
  `
  -- Facts and activity share one table so that they share one sequence of positions.
  -- The newest row is never deleted, so no position is used twice.
  CREATE TABLE log (
    position      INTEGER PRIMARY KEY,
    task_id       TEXT NOT NULL,
    kind          TEXT NOT NULL,
    at            TEXT NOT NULL,
    seq           INTEGER,
    handoff_index INTEGER,
    phase_index   INTEGER,
    body          TEXT NOT NULL,
    raw           TEXT
  ) STRICT;
  CREATE UNIQUE INDEX facts ON log (task_id, seq) WHERE kind = 'fact';
  CREATE INDEX activity ON log (task_id, position, handoff_index, phase_index)
    WHERE kind = 'activity';
  CREATE INDEX phase_activity ON log (task_id, phase_index, position)
    WHERE phase_index IS NOT NULL;

  -- The board and its search text follow from the facts, and are rebuilt when found empty.
  CREATE TABLE board (
    task_id  TEXT PRIMARY KEY,
    position INTEGER NOT NULL,
    status   TEXT NOT NULL,
    lane     TEXT NOT NULL,
    busy     INTEGER NOT NULL,
    summary  TEXT NOT NULL
  ) STRICT;
  CREATE INDEX board_order ON board (position);
  CREATE INDEX board_lanes ON board (lane, position);
  CREATE INDEX board_busy ON board (position) WHERE busy = 1;
  CREATE TABLE search (task_id TEXT PRIMARY KEY, text TEXT NOT NULL) STRICT;

  CREATE TABLE attachments (
    task_id  TEXT NOT NULL,
    filename TEXT NOT NULL,
    bytes    BLOB NOT NULL,
    PRIMARY KEY (task_id, filename)
  ) STRICT;
  CREATE TABLE shelf (
    kind    TEXT NOT NULL,
    key     TEXT NOT NULL,
    value   TEXT NOT NULL,
    task_id TEXT,
    PRIMARY KEY (kind, key)
  ) STRICT;
  CREATE INDEX shelf_tasks ON shelf (task_id) WHERE task_id IS NOT NULL;
  `,
  `
  CREATE TABLE projections (name TEXT PRIMARY KEY, version INTEGER NOT NULL, rebuilt_up_to TEXT) STRICT;

  -- The search index, which has the log up to the position in "indexed".
  CREATE TABLE indexed (position INTEGER NOT NULL) STRICT;
  INSERT INTO indexed VALUES (0);
  CREATE TABLE passages (
    id            INTEGER PRIMARY KEY,
    task_id       TEXT NOT NULL,
    kind          TEXT NOT NULL,
    handoff_index INTEGER,
    agent         TEXT,
    at            TEXT NOT NULL,
    text          TEXT NOT NULL
  ) STRICT;
  CREATE INDEX task_passages ON passages (task_id, handoff_index);
  CREATE VIRTUAL TABLE passage_grams USING fts5 (grams, content = '', contentless_delete = 1, detail = none);
  CREATE TRIGGER passage_deleted AFTER DELETE ON passages
    BEGIN DELETE FROM passage_grams WHERE rowid = old.id; END;
  `,
]
