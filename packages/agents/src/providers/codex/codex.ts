import { limits, match } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { decidePermission, findUntrustedSettings, type Action } from '../../permissions/policy.js'
import { canEdit } from '../../permissions/tool-rules.js'
import { unknownLine } from '../../turn/activity.js'
import { endingForError, failed, finished, type ProviderError } from '../../turn/endings.js'
import { modelOf } from '../../turn/model-name.js'
import type { Provider, Turn, TurnEnding } from '../../turn/turn.js'
import { connect, type Call, type Connection, type Reply } from './json-rpc.js'
import { ApprovalRequest, commandAction, OpenedThread, WithThreadId } from './messages.js'
import { notificationReader } from './notifications.js'

const login = { label: 'Codex', command: 'codex login' }

/**
 * Codex reads files through the shell. So an agent that may not edit runs commands freely in a
 * read-only sandbox. For any other agent, Codex asks Baton about each command.
 */
const sandboxOf = ({ readOnly, agent }: Turn): object =>
  readOnly || !canEdit(agent)
    ? { sandbox: 'read-only', approvalPolicy: readOnly ? 'never' : 'on-request' }
    : { sandbox: 'workspace-write', approvalPolicy: 'untrusted' }

const threadSettings = (turn: Turn): object => ({
  cwd: turn.cwd,
  model: modelOf(turn.agent),
  developerInstructions: turn.instructions,
  approvalsReviewer: 'user',
  ...sandboxOf(turn),
  config: {
    'mcp_servers.baton': {
      url: turn.mcp.url,
      bearer_token_env_var: 'BATON_MCP_TOKEN',
      required: true,
      // Without this, calls of Baton's tools fail while the turn still succeeds.
      default_tools_approval_mode: 'approve',
    },
  },
})

/** Starts or resumes the conversation, and gives its id. */
const openThread = async (rpc: Connection, turn: Turn): Promise<Reply<string>> => {
  const ready = await rpc.request('initialize', { clientInfo: { name: 'baton', version: '1' } })
  if (E.isLeft(ready)) return ready
  rpc.notify('initialized')
  const [threadId, settings] = [turn.session, threadSettings(turn)]
  const opened = threadId
    ? await rpc.request('thread/resume', { ...settings, threadId, excludeTurns: true })
    : await rpc.request('thread/start', settings)
  if (E.isLeft(opened)) return opened
  const thread = match(OpenedThread, opened.right)?.thread
  if (!thread) return E.left({ message: 'it did not say which conversation it had opened' })
  return E.right(thread.id)
}

/** What a request asks permission for, and the replies that allow and deny it. */
const parseApproval = (
  { method, params }: Call,
  actions: ReadonlyMap<string, Action>,
): { action: Action; allow: object; deny: object } | null => {
  const request = match(ApprovalRequest, params)
  if (!request || !method.endsWith('/requestApproval')) return null
  const { permissions, grantRoot, command, cwd, itemId } = request
  if (method === 'item/permissions/requestApproval')
    return {
      action: { tool: 'Sandbox access', detail: JSON.stringify(permissions) },
      allow: { permissions, scope: 'turn' },
      deny: { permissions: {}, scope: 'turn' },
    }
  const replies = { allow: { decision: 'accept' }, deny: { decision: 'decline' } }
  if (grantRoot) return { action: { tool: 'Edit', detail: grantRoot }, ...replies }
  const action = command ? { ...commandAction(command), cwd } : actions.get(itemId)
  return { action: action ?? { tool: method, detail: JSON.stringify(params) }, ...replies }
}

const talk: Provider['talk'] = async (turn, program) => {
  const { host } = turn
  const reader = notificationReader(host)
  const unsaid: string[] = []
  let threadId = turn.session
  const saying = (text: string): object => ({ threadId, input: [{ type: 'text', text }] })

  const rpc = connect(program, {
    onOtherLine: (line) => void (line.trim() && host.emit(unknownLine(line))),
    onNotification: (call) => {
      // Codex's own sub-agents report on other threads.
      if ((match(WithThreadId, call.params)?.threadId ?? threadId) === threadId) reader.read(call)
    },
    onRequest: async (call) => {
      const approval = parseApproval(call, reader.actions)
      if (!approval) return null
      const verdict = await decidePermission(turn, approval.action)
      if (verdict.allowed) return approval.allow
      // A denial has no field for a reason, so the user's goes into the running turn as a message.
      const steer = { ...saying(verdict.message), expectedTurnId: reader.turnId() }
      if (verdict.hasUserReason && E.isLeft(await rpc.request('turn/steer', steer)))
        unsaid.push(verdict.message)
      return approval.deny
    },
  })

  const endingForRefusal = (error: ProviderError): TurnEnding =>
    turn.session && /no rollout found|thread not found/i.test(error.message)
      ? { type: 'forgot' }
      : endingForError(login, error)

  const converse = async (): Promise<TurnEnding> => {
    const opened = await openThread(rpc, turn)
    if (E.isLeft(opened)) return endingForRefusal(opened.left)
    threadId = opened.right
    host.reportSession(threadId)
    const started = await rpc.request('turn/start', saying(turn.input))
    if (E.isLeft(started)) return endingForRefusal(started.left)
    program.onInterrupt(() => rpc.request('turn/interrupt', { threadId, turnId: reader.turnId() }))
    return Promise.race([
      reader.ended.then((it) => (it ? endingForError(login, it) : finished(unsaid.join('\n')))),
      rpc.closed.then(failed),
    ])
  }

  const ending = await converse()
  await program.close()
  await rpc.closed
  return { ending, ...reader.close() }
}

/** Codex counts code points. Counting those is slow, so the UTF-16 length is tried first. */
const findLongPrompt = ({ input }: Turn): string | null =>
  input.length > limits.codexPromptChars && [...input].length > limits.codexPromptChars
    ? 'Codex takes a prompt of at most 1,048,576 characters. Attach the rest as a file.'
    : null

export const codex: Provider = {
  findProblem: (turn) => findUntrustedSettings(turn, '.codex') ?? findLongPrompt(turn),
  command: ({ mcp }) => ({ argv: ['codex', 'app-server'], env: { BATON_MCP_TOKEN: mcp.token } }),
  talk,
}
