import {
  findHandoff,
  type AgentResult,
  type FromRunner,
  type Handoff,
  type TaskState,
  type WorkflowRun,
} from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import type { Services } from '../runtime/services.js'
import { awaitChange } from '../runtime/tasks.js'
import { differ } from '../workspace/diff.js'
import { currentSite } from '../runtime/prepare-worktree.js'

type Asked = Extract<FromRunner, { type: 'agent' }>

export interface Calling {
  readonly state: TaskState
  readonly run: WorkflowRun
  readonly executor: number
  readonly signal: AbortSignal
}

/** A side's name on record. The executor's own name for it is unique only within a run. */
export const sideIn = (run: WorkflowRun, name: string | null): string | null =>
  name && `${run.seq} ${name}`

const closedHandoff = (state: TaskState, { step, key }: Asked): Handoff | null => {
  const call = state.workflow?.steps
    .find((it) => it.step === step)
    ?.calls.find((it) => it.key === key)
  const handoff = call ? findHandoff(state, call.handoffIndex) : null
  return handoff?.record.outcome ? handoff : null
}

const resultOf = async (
  repo: string,
  { index, record }: Handoff,
): Promise<E.Either<string, AgentResult>> => {
  const { agentName, outcome, error, output, completionReport: report, snapshots } = record
  if (outcome !== 'finished')
    return E.left(`${agentName} ${outcome === 'failed' ? `failed: ${error}` : 'was cancelled'}`)
  const changedFiles =
    snapshots.before && snapshots.after
      ? await differ(repo, snapshots.before, snapshots.after)
      : true
  return E.right({ handoffIndex: index, output, report, changedFiles })
}

/** Records a step's call, unless it is already on record. `result` comes when its handoff closes. */
export const callAgent = async (
  services: Services,
  { state: { id, repo }, run, executor, signal }: Calling,
  asked: Asked,
): Promise<{ readonly result: Promise<E.Either<string, AgentResult>> }> => {
  const { step, key, prompt, continues } = asked
  const agent = await services.agents.resolve(
    repo,
    new Map(Object.entries(run.cast)).get(asked.agent) ?? asked.agent,
  )
  if (E.isLeft(agent)) return { result: Promise.resolve(E.left(agent.left.detail)) }
  const closing = awaitChange(services.tasks, id, signal, ({ state }) =>
    closedHandoff(state, asked),
  )
  const request = {
    call: { step, key },
    agent: { ...agent.right, model: asked.model ?? agent.right.model },
    prompt,
    continues,
    side: sideIn(run, asked.side),
  }
  const recorded = await services.tasks.execute(id, { type: 'RequestAgent', executor, request })
  if (E.isLeft(recorded)) return { result: Promise.resolve(E.left(recorded.left.detail)) }
  const closed = Promise.resolve(closedHandoff(recorded.right, asked) ?? closing)
  return {
    result: closed.then(async (handoff) => {
      if (!handoff) return E.left('The run was stopped.')
      // The workflow's own code goes on in this server's folder, which a worker's turn has left behind.
      if (services.queue)
        await services.workspace.restore(
          await currentSite(services, id, handoff.side, signal),
          signal,
        )
      return resultOf(repo, handoff)
    }),
  }
}
