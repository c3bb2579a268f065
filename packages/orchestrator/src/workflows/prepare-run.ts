import { existsSync } from 'node:fs'
import { join } from 'node:path'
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
} from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { refuse, type CommandOf } from '../core/command.js'
import type { Services } from '../runtime/services.js'
import type { Outcome } from '../runtime/tasks.js'

const Config = struct({
  check: nullable(
    refine(
      t.unknown,
      'a command line, or a list of arguments',
      (it) => Text.is(it) || (list(t.string).is(it) && it.length > 0),
    ),
  ),
  maxRounds: nullable(PositiveCount),
})

/** From the user's checkout. It names commands, so it is null for a repository that is not trusted. */
const readConfig = async (
  repo: string,
  trusted: boolean,
): Promise<Outcome<Record<string, unknown> | null>> => {
  const path = join(repo, '.baton', 'config.json')
  if (!existsSync(path)) return E.right({})
  if (!trusted) return E.right(null)
  const read = await readTextFile(path).then(
    (text) => decodeJson(t.UnknownRecord, text.trim() || '{}', 'the file'),
    (error: unknown) => E.left(messageOf(error)),
  )
  const checked = E.isLeft(read) ? read : E.map(() => read.right)(decode(Config, read.right))
  return E.isLeft(checked) ? refuse('unusable', `${path} is not valid: ${checked.left}.`) : checked
}

/** Finds a workflow, checks its cast, and stores its code, so that the run keeps this version. */
export const prepareRun = async (
  { workflows, agents, store }: Services,
  repo: string,
  name: string,
  chosen: Readonly<Record<string, string>>,
): Promise<Outcome<CommandOf<'StartWorkflow'>['run']>> => {
  const found = await workflows.find(repo, name)
  if (E.isLeft(found)) return found
  const { info, bundle } = found.right
  const stray = Object.keys(chosen).find((role) => !Object.hasOwn(info.roles, role))
  if (stray)
    return refuse(
      'unusable',
      `${info.name} has no role "${stray}". Its roles are: ${Object.keys(info.roles).join(', ') || 'none'}.`,
    )
  const cast = { ...info.roles, ...chosen }
  const missing = (
    await Promise.all(Object.values(cast).map((agent) => agents.resolve(repo, agent)))
  ).find(E.isLeft)
  if (missing) return missing
  const config = await readConfig(repo, await agents.isTrusted(repo))
  if (E.isLeft(config)) return config
  await store.writeBundle(bundle.hash, bundle.code)
  return E.right({
    name: info.name,
    bundle: bundle.hash,
    graph: info.graph,
    cast,
    config: config.right,
  })
}
