// The commands that set agents to work on a task that has begun.
import { readTextFile } from '@baton/agents'
import type { Budget } from '@baton/shared'
import { allows } from '@baton/shared/internal'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { choiceOf, type ChoiceOptions } from './choice.js'
import type { MergeOptions } from './one-shot-commands.js'
import { sendReplyTo } from './replies.js'
import { request } from './request.js'
import { withTask, type SessionOptions } from './session.js'
import { leaveOrWatch, watch } from './watch.js'

interface AgentOptions extends SessionOptions {
  readonly agent?: string
}

export const answer = (
  id: string,
  texts: string[],
  options: SessionOptions & { readonly question?: string },
): Promise<number> =>
  withTask(id, options, (session, task) =>
    TE.flatMap(
      sendReplyTo(session, task, texts, options.question),
      leaveOrWatch(session, options, task),
    ),
  )

type ResumeOptions = AgentOptions & ChoiceOptions & Partial<Record<keyof Budget, number>>

export const resume = (id: string, options: ResumeOptions): Promise<number> => {
  const { agent: agentName, maxHandoffs, maxTokens, maxCostUsd, maxMinutes } = options
  const budget = { maxHandoffs, maxTokens, maxCostUsd, maxMinutes }
  const choice = choiceOf(options)
  const body = { agentName, budget: Object.values(budget).some(Boolean) ? budget : null, ...choice }
  // A choice that cannot be applied must be refused, and not passed over.
  const hasChoice = Object.values(choice).some((it) => it !== undefined)
  return withTask(id, options, (session, task) => {
    const watching = watch(session, task.id, task, options)
    if (!allows(task, 'resume') && !hasChoice) return watching
    return TE.flatMap(request(session, 'resumeTask', { params: task, body }), () => watching)
  })
}

export const resolve = (id: string, options: AgentOptions & MergeOptions): Promise<number> => {
  const { agent: agentName, into, from, anyway, expectTree } = options
  const body = { agentName, into, from, anyway, expectTree }
  return withTask(id, options, (session, task) => {
    const started = request(session, 'resolveConflicts', { params: task, body })
    return TE.flatMap(started, () => watch(session, task.id, task, options))
  })
}

type ForkOptions = AgentOptions &
  ChoiceOptions & { readonly input?: string; readonly inputFile?: string }

export const fork = async (id: string, index: number, options: ForkOptions): Promise<number> => {
  const input = options.inputFile ? await readTextFile(options.inputFile) : options.input
  const body = { handoffIndex: index, input, agentName: options.agent, ...choiceOf(options) }
  return withTask(id, options, (session, params) =>
    TE.flatMap(request(session, 'forkTask', { params, body }), leaveOrWatch(session, options)),
  )
}
