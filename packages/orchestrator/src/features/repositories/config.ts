import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { readTextFile } from '@baton/agents'
import { decode } from '@baton/shared'
import {
  decodeJson,
  InnerPath,
  list,
  messageOf,
  nullable,
  PositiveCount,
  struct,
  Text,
  withDefault,
} from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import * as t from 'io-ts'
import type { Fallible } from '../../engine/failure.js'
import type { Ports } from '../../ports/ports.js'

export type CommandLine = string | readonly string[]

const isCommandLine = (it: unknown): it is CommandLine =>
  Text.is(it) || (list(t.string).is(it) && it.length > 0)

export const CommandLine = new t.Type<CommandLine>(
  'a command line, or a list of arguments',
  isCommandLine,
  (value, context) => (isCommandLine(value) ? t.success(value) : t.failure(value, context)),
  t.identity,
)

const KnownKeys = struct({
  setup: nullable(CommandLine),
  copy: withDefault(list(InnerPath), []),
  check: nullable(CommandLine),
  maxRounds: nullable(PositiveCount),
  parallel: nullable(t.boolean),
})

export interface Config extends t.TypeOf<typeof KnownKeys> {
  /** The whole file, with the keys that only a workflow knows. */
  readonly allKeys: Readonly<Record<string, unknown>>
}

const parseFile = (path: string): Fallible<Config> =>
  pipe(
    TE.tryCatch(async () => (existsSync(path) ? readTextFile(path) : ''), messageOf),
    TE.flatMapEither((text) => decodeJson(t.UnknownRecord, text.trim() || '{}', 'the file')),
    TE.bindTo('allKeys'),
    TE.bind('known', ({ allKeys }) => TE.fromEither(decode(KnownKeys, allKeys))),
    TE.map(({ known, allKeys }) => ({ ...known, allKeys })),
    TE.mapLeft((cause) => ({ kind: 'unusable', detail: `${path} is not valid: ${cause}.` })),
  )

/** A checkout's `.baton/config.json`. It names commands, so it is null until the repository is trusted. */
export const readConfig = ({ agents }: Ports<'agents'>, repo: string): Fallible<Config | null> => {
  const path = join(repo, '.baton', 'config.json')
  return TE.flatMap(agents.isTrusted(repo), (trusted) =>
    existsSync(path) && !trusted ? TE.right(null) : parseFile(path),
  )
}
