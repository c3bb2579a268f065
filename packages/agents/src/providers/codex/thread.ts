// Starts, resumes or copies a conversation, which Codex calls a thread.
import { nullable, struct } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { canEdit } from '../../permissions/tool-rules.js'
import type { Turn, TurnEnding } from '../../turn/turn.js'
import { initialize } from './app-server.js'
import { endingFor } from './errors.js'
import type { Connection, Reply } from './json-rpc.js'
import { chooseModel, readConfig } from './models.js'
import { skippedInstructions, trustedHooks, untrackedConfig } from './repository-settings.js'

export interface Thread {
  readonly id: string
  readonly model: string
  readonly effort: string | null
  /** How much of its thinking the model is asked to show. */
  readonly summary: string
  readonly isInPlanMode: boolean
}

const OpenedThread = struct({
  thread: struct({ id: t.string }),
  model: t.string,
  collaborationMode: nullable(struct({ mode: t.string })),
})

/**
 * Codex reads files through the shell. So an agent that may not edit runs commands freely in a
 * read-only sandbox. For any other agent, Codex asks Baton about each command. Its own sandbox
 * does not work inside Baton's, so there it asks for every agent but a planner.
 */
const sandboxOf = ({ readOnly, agent, sandbox }: Turn): object => {
  const mayEdit = !readOnly && canEdit(agent)
  if (sandbox)
    return { sandbox: 'danger-full-access', approvalPolicy: readOnly ? 'never' : 'untrusted' }
  return mayEdit
    ? { sandbox: 'workspace-write', approvalPolicy: 'untrusted' }
    : { sandbox: 'read-only', approvalPolicy: readOnly ? 'never' : 'on-request' }
}

const batonServer = ({ mcp }: Turn): object => ({
  url: mcp.url,
  bearer_token_env_var: 'BATON_MCP_TOKEN',
  required: true,
  // Without this, calls of Baton's tools fail while the turn still succeeds.
  default_tools_approval_mode: 'approve',
  // Without this, the models in Codex's catalogue see the tools only if they search for them.
  omit_tools_from: ['deferred', 'code_mode'],
})

const threadSettings = async (rpc: Connection, turn: Turn): Reply<object> => {
  const untracked = await untrackedConfig(rpc, turn)
  if (E.isLeft(untracked)) return untracked
  const hooks = await trustedHooks(rpc, turn)
  if (E.isLeft(hooks)) return hooks
  return E.right({
    developerInstructions: [turn.instructions, ...skippedInstructions(turn)].join('\n\n'),
    approvalsReviewer: 'user',
    ...sandboxOf(turn),
    config: {
      ...untracked.right,
      'hooks.state': hooks.right,
      'tools.update_plan.enabled': true,
      'mcp_servers.baton': batonServer(turn),
    },
  })
}

const requestThread = (
  rpc: Connection,
  { session, forkAt, cwd }: Turn,
  settings: object,
): Reply<t.TypeOf<typeof OpenedThread>> => {
  // Given `cwd`, `thread/start` marks the repository as trusted in the user's config.toml. Without
  // it, a new conversation is in the program's own folder, which is the same one.
  if (!session) return rpc.request('thread/start', settings, OpenedThread)
  const params = { ...settings, cwd, threadId: session, excludeTurns: true }
  return forkAt
    ? rpc.request('thread/fork', { ...params, lastTurnId: forkAt }, OpenedThread)
    : rpc.request('thread/resume', params, OpenedThread)
}

const LOST = /no rollout found|thread not found|invalid (session|thread) id/i

export const openThread = async (
  rpc: Connection,
  turn: Turn,
): Promise<E.Either<TurnEnding, Thread>> => {
  const ready = await initialize(rpc)
  const config = E.isLeft(ready) ? ready : await readConfig(rpc, turn.cwd)
  if (E.isLeft(config)) return E.left(endingFor(config.left))
  const settings = await threadSettings(rpc, turn)
  if (E.isLeft(settings)) return E.left(endingFor(settings.left))
  const { model, effort } = await chooseModel(rpc, config.right, turn.agent)
  const opened = await requestThread(rpc, turn, { ...settings.right, model })
  if (E.isLeft(opened)) {
    const isLost = turn.session && (turn.forkAt || LOST.test(opened.left.message))
    return E.left(isLost ? { type: 'forgot' } : endingFor(opened.left))
  }
  return E.right({
    id: opened.right.thread.id,
    model: opened.right.model,
    effort,
    summary: config.right.model_reasoning_summary ?? 'detailed',
    isInPlanMode: opened.right.collaborationMode?.mode === 'plan',
  })
}

/** The fields of `turn/start` that set the model, the effort and the mode from then on. */
export const turnSettings = (thread: Thread, mode: 'plan' | 'default'): object => ({
  summary: thread.summary,
  collaborationMode: {
    mode,
    settings: {
      model: thread.model,
      reasoning_effort: thread.effort,
      developer_instructions: null,
    },
  },
})
