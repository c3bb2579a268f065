import { limits, match, messageOf } from '@baton/shared/internal'
import { canEdit } from '../../tool-list.js'
import type { Provider, Turn, TurnEnding } from '../../turn.js'
import { modelOf } from '../model-name.js'
import { judge, requireTrustFor, type Action } from '../policy.js'
import { unknownLine } from '../tool-call.js'
import { endingFor, type Login } from '../trouble.js'
import { connect, type Incoming } from './json-rpc.js'
import { Addressed, Approval, commandAction, Thread } from './messages.js'
import { followProgress, type Progress } from './progress.js'

const login: Login = { label: 'Codex', command: 'codex login' }

/**
 * Codex reads files through the shell. So an agent that may not edit runs commands freely in a
 * read-only sandbox, and for any other Codex asks Baton about each command.
 */
const accessOf = ({ readOnly, agent }: Turn): object =>
  readOnly || !canEdit(agent)
    ? { sandbox: 'read-only', approvalPolicy: readOnly ? 'never' : 'on-request' }
    : { sandbox: 'workspace-write', approvalPolicy: 'untrusted' }

const threadSettings = (turn: Turn): object => ({
  cwd: turn.cwd,
  model: modelOf(turn.agent),
  developerInstructions: turn.instructions,
  approvalsReviewer: 'user',
  ...accessOf(turn),
  config: {
    'mcp_servers.baton': {
      url: turn.mcp.url,
      bearer_token_env_var: 'BATON_MCP_TOKEN',
      required: true,
      // Without this the calls fail, and the turn still succeeds.
      default_tools_approval_mode: 'approve',
    },
  },
})

/** What a request asks leave for, and the two answers to it. Null for any other request. */
const approvalOf = (
  { method, params }: Incoming,
  progress: Progress,
): { action: Action; yes: object; no: object } | null => {
  const asked = match(Approval, params)
  const answers = { yes: { decision: 'accept' }, no: { decision: 'decline' } }
  if (!asked || !method.endsWith('/requestApproval')) return null
  if (method === 'item/permissions/requestApproval') {
    const action = { tool: 'Sandbox access', detail: JSON.stringify(asked.permissions) }
    return {
      action,
      yes: { permissions: asked.permissions, scope: 'turn' },
      no: { permissions: {}, scope: 'turn' },
    }
  }
  if (asked.grantRoot) return { action: { tool: 'Edit', detail: asked.grantRoot }, ...answers }
  const action = asked.command
    ? { ...commandAction(asked.command), folder: asked.cwd }
    : progress.actionOf(asked.itemId)
  return { action: action ?? { tool: method, detail: JSON.stringify(params) }, ...answers }
}

export const codex: Provider = async (turn) => {
  const { host, input } = turn
  requireTrustFor(turn, ['.codex'])
  if (input.length > limits.codexPromptChars && [...input].length > limits.codexPromptChars)
    throw new Error(
      'Codex takes a prompt of at most 1,048,576 characters. Attach the rest as a file.',
    )
  const program = await turn.launch(['codex', 'app-server'], { BATON_MCP_TOKEN: turn.mcp.token })
  const progress = followProgress(host)
  const unsaid: string[] = []
  let threadId = turn.session

  const peer = connect(program, {
    onOther: (line) => void (line.trim() && host.emit(unknownLine(line))),
    // Codex's own sub-agents report on threads of their own.
    onNotification: (message) =>
      (match(Addressed, message.params)?.threadId ?? threadId) === threadId
        ? progress.take(message)
        : undefined,
    onRequest: async (message) => {
      const approval = approvalOf(message, progress)
      if (!approval) return null
      const verdict = await judge(turn, approval.action)
      if (verdict.allowed) return approval.yes
      // A refusal has no room for a reason, so that goes into the running turn as a message.
      const steer = {
        threadId,
        expectedTurnId: progress.turnId(),
        input: [{ type: 'text', text: verdict.message }],
      }
      if (verdict.hasUserReason)
        await peer.request('turn/steer', steer).catch(() => unsaid.push(verdict.message))
      return approval.no
    },
  })

  const converse = async (): Promise<TurnEnding> => {
    await peer.request('initialize', { clientInfo: { name: 'baton', version: '1' } })
    peer.notify('initialized')
    const opened = threadId
      ? await peer.request('thread/resume', {
          ...threadSettings(turn),
          threadId,
          excludeTurns: true,
        })
      : await peer.request('thread/start', threadSettings(turn))
    threadId = match(Thread, opened)?.thread.id ?? null
    if (threadId === null) throw new Error('it did not say which conversation it had opened')
    host.reportSession(threadId)
    await peer.request('turn/start', { threadId, input: [{ type: 'text', text: input }] })
    program.onInterrupt(
      () =>
        void peer
          .request('turn/interrupt', { threadId, turnId: progress.turnId() })
          .catch(messageOf),
    )
    const trouble = await Promise.race([progress.over, peer.gone.then((error) => ({ error }))])
    if (!trouble) return { type: 'finished', unsaid: unsaid.join('\n') || null }
    return 'error' in trouble ? { type: 'failed', ...trouble } : endingFor(login, trouble)
  }

  const ending = await converse().catch((error: unknown): TurnEnding => {
    const message = messageOf(error)
    return turn.session && /no rollout found|thread not found/i.test(message)
      ? { type: 'forgot' }
      : endingFor(login, { message })
  })
  await program.close()
  await peer.gone
  return { ending, ...progress.result() }
}
