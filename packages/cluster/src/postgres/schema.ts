import * as t from 'io-ts'
import type { Connection } from './connection.js'

/** Whoever holds this lock is the only one who adds to the log. */
export const LOG_LOCK = 'SELECT pg_advisory_xact_lock(487001)'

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
]

export const migrate = (db: Connection): Promise<void> =>
  db.transaction(async (query) => {
    await query(t.unknown, LOG_LOCK)
    const [found] = await query(
      t.type({ known: t.boolean }),
      "SELECT to_regclass('baton.format') IS NOT NULL AS known",
    )
    if (!found?.known)
      await query(
        t.unknown,
        'CREATE SCHEMA IF NOT EXISTS baton; CREATE TABLE baton.format AS SELECT 0 AS version',
      )
    const [{ version } = { version: 0 }] = await query(
      t.type({ version: t.number }),
      'SELECT version FROM baton.format',
    )
    if (version > migrations.length)
      throw new Error(
        `A newer Baton wrote this database (format ${version}; this one reads up to ${migrations.length}). Upgrade Baton.`,
      )
    for (const sql of migrations.slice(version)) await query(t.unknown, sql)
    await query(t.unknown, 'UPDATE baton.format SET version = $1', migrations.length)
  })
