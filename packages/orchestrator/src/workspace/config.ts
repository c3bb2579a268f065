import { existsSync } from 'node:fs'
import { isAbsolute, join } from 'node:path'
import { readTextFile } from '@baton/agents'
import {
  decode,
  decodeJson,
  list,
  messageOf,
  nullable,
  PositiveCount,
  refine,
  struct,
  Text,
  withDefault,
} from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'

const isCommand = (it: unknown): it is string | readonly string[] =>
  Text.is(it) || (list(t.string).is(it) && it.length > 0)

export const Command = new t.Type<string | readonly string[]>(
  'a command line, or a list of arguments',
  isCommand,
  (value, context) => (isCommand(value) ? t.success(value) : t.failure(value, context)),
  t.identity,
)

const InnerPath = refine(
  Text,
  'a path inside the repository',
  (path) => !isAbsolute(path) && !path.split('/').includes('..'),
)

const Known = struct({
  setup: nullable(Command),
  copy: withDefault(list(InnerPath), []),
  check: nullable(Command),
  maxRounds: nullable(PositiveCount),
  parallel: nullable(t.boolean),
})

export interface Config extends t.TypeOf<typeof Known> {
  /** With the keys that only a workflow knows. */
  readonly whole: Readonly<Record<string, unknown>>
}

/** `.baton/config.json` of the user's checkout. It names commands, so it is null where that is not trusted. */
export const readConfig = async (
  repo: string,
  trusted: boolean,
): Promise<E.Either<string, Config | null>> => {
  const path = join(repo, '.baton', 'config.json')
  if (existsSync(path) && !trusted) return E.right(null)
  const read = await (existsSync(path) ? readTextFile(path) : Promise.resolve('')).then(
    (text) => decodeJson(t.UnknownRecord, text.trim() || '{}', 'the file'),
    (error: unknown) => E.left(messageOf(error)),
  )
  const config = E.isLeft(read)
    ? read
    : E.map((known: t.TypeOf<typeof Known>) => ({ ...known, whole: read.right }))(
        decode(Known, read.right),
      )
  return E.mapLeft((cause: string) => `${path} is not valid: ${cause}.`)(config)
}
