/** Migration N takes a database from format N to N + 1. A released one never changes. */
export const migrations: readonly string[] = [
  `
  CREATE TABLE baton.log (
    position      bigint PRIMARY KEY,
    task_id       text NOT NULL,
    kind          text NOT NULL,
    at            text COLLATE "C" NOT NULL,
    seq           integer,
    handoff_index bigint,
    phase_index   bigint,
    body          text NOT NULL,
    raw           text
  );
  CREATE UNIQUE INDEX facts ON baton.log (task_id, seq) WHERE kind = 'fact';
  CREATE INDEX activity ON baton.log (task_id, position) WHERE kind = 'activity';
  CREATE INDEX phase_activity ON baton.log (task_id, phase_index, position) WHERE phase_index IS NOT NULL;

  CREATE TABLE baton.board (
    task_id  text COLLATE "C" PRIMARY KEY,
    position bigint NOT NULL,
    status   text NOT NULL,
    lane     text NOT NULL,
    busy     boolean NOT NULL,
    summary  text NOT NULL
  );
  CREATE INDEX board_order ON baton.board (position);
  CREATE INDEX board_lanes ON baton.board (lane, position);
  CREATE INDEX board_busy ON baton.board (position) WHERE busy;
  CREATE TABLE baton.search (task_id text COLLATE "C" PRIMARY KEY, text text NOT NULL);

  CREATE TABLE baton.attachments (task_id text, filename text, bytes bytea NOT NULL, PRIMARY KEY (task_id, filename));
  CREATE TABLE baton.shelf (kind text, key text COLLATE "C", value text NOT NULL, task_id text, PRIMARY KEY (kind, key));
  CREATE INDEX shelf_tasks ON baton.shelf (task_id) WHERE task_id IS NOT NULL;
  CREATE TABLE baton.packs (commit text PRIMARY KEY, bytes bytea NOT NULL);

  -- "written" counts a server's transactions, so that it can tell whether one went through.
  CREATE TABLE baton.writers (id text PRIMARY KEY, written bigint NOT NULL);
  CREATE TABLE baton.servers (id text PRIMARY KEY, seen timestamptz NOT NULL, namespace text);
  CREATE TABLE baton.owners (task_id text COLLATE "C" PRIMARY KEY, server text NOT NULL);
  `,
  `
  CREATE TABLE baton.projections (name text PRIMARY KEY, version integer NOT NULL, rebuilt_up_to text);

  -- The search index, which has the log up to the position in "indexed".
  CREATE TABLE baton.indexed AS SELECT 0::bigint AS position;
  CREATE TABLE baton.passages (
    id            bigint PRIMARY KEY,
    task_id       text NOT NULL,
    kind          text NOT NULL,
    handoff_index bigint,
    agent         text,
    at            text NOT NULL,
    text          text NOT NULL
  );
  CREATE INDEX task_passages ON baton.passages (task_id, handoff_index);
  CREATE TABLE baton.passage_grams (
    id    bigint PRIMARY KEY REFERENCES baton.passages ON DELETE CASCADE,
    grams integer[] NOT NULL
  );
  CREATE INDEX grams ON baton.passage_grams USING gin (grams);
  `,
]
