import type { WorkflowToStart } from '@baton/domain'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, fromPromise, type Fallible } from '../../engine/failure.js'
import type { Ports } from '../../ports/ports.js'
import { readConfig } from '../repositories/config.js'

/** Finds a workflow, checks the agents for its roles, and stores its code, so that the run keeps this version. */
export const prepareRun = (
  ports: Ports<'workflows' | 'agents' | 'store'>,
  repo: string,
  workflowName: string,
  chosenAgents: Readonly<Record<string, string>>,
): Fallible<WorkflowToStart> =>
  TE.flatMap(ports.workflows.find(repo, workflowName), ({ info, bundle: { hash, code } }) => {
    const { name, roles, graph } = info
    const unknownRole = Object.keys(chosenAgents).find((role) => !Object.hasOwn(roles, role))
    const known = Object.keys(roles).join(', ') || 'none'
    if (unknownRole)
      return fail('unusable', `${name} has no role "${unknownRole}". Its roles are: ${known}.`)
    const cast = { ...roles, ...chosenAgents }
    return pipe(
      Object.values(cast),
      TE.traverseArray((agent) => ports.agents.resolve(repo, agent)),
      TE.flatMap(() => readConfig(ports, repo)),
      TE.tap(() => fromPromise(() => ports.store.writeBundle(hash, code))),
      TE.map((config) => ({ name, bundle: hash, graph, cast, config: config?.allKeys ?? null })),
    )
  })
