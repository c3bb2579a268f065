import * as E from 'fp-ts/lib/Either.js'
import { refuse, type CommandOf } from '../core/command.js'
import type { Services } from '../runtime/services.js'
import type { Outcome } from '../runtime/outcome.js'
import { readConfig } from '../workspace/config.js'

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
  if (E.isLeft(config)) return refuse('unusable', config.left)
  await store.writeBundle(bundle.hash, bundle.code)
  return E.right({
    name: info.name,
    bundle: bundle.hash,
    graph: info.graph,
    cast,
    config: config.right?.whole ?? null,
  })
}
