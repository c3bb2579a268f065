import { setTimeout as sleep } from 'node:timers/promises'
import { methods, PROTOCOL_VERSION, RequestError } from '@agentclientprotocol/sdk'
import type { ClientContext, InitializeResponse, NewSessionRequest } from '@agentclientprotocol/sdk'
import { notice } from '../../turn/activity.js'
import type { Turn } from '../../turn/turn.js'
import type { Dialect } from './dialect.js'
import { isAuthRequired } from './errors.js'

const REPLAY_QUIET_MS = 200

export interface Session {
  readonly id: string
  /** The program's answer when it opened the session, with its models and other settings. */
  readonly reply: unknown
  readonly isResumable: boolean
  readonly takesImages: boolean
  readonly programName: string | undefined
}

export const initialize = (agent: ClientContext): Promise<InitializeResponse> =>
  agent.request(methods.agent.initialize, {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: { elicitation: { form: {} } },
    clientInfo: { name: 'baton', version: '1' },
  })

/** Loading a session replays it as updates, which a program may still be sending after its reply. */
const waitForReplay = async (updateCount: () => number): Promise<void> => {
  for (let before = -1; before !== updateCount();) {
    before = updateCount()
    await sleep(REPLAY_QUIET_MS)
  }
}

/** Starts, resumes or copies a conversation. Null when the one to go on with cannot be had. */
export const openSession = async (
  agent: ClientContext,
  dialect: Dialect,
  turn: Turn,
  updateCount: () => number,
): Promise<Session | null> => {
  const { session } = methods.agent
  const { agentCapabilities: capabilities, agentInfo } = await initialize(agent)
  const hasResume = Boolean(capabilities?.sessionCapabilities?.resume)
  const about = {
    isResumable: hasResume || Boolean(capabilities?.loadSession),
    takesImages: Boolean(capabilities?.promptCapabilities?.image),
    programName: agentInfo?.name,
  }

  const hasTools = capabilities?.mcpCapabilities?.http
  const noTools = `${dialect.login.label} takes no MCP server over HTTP, so it runs without Baton's tools. It cannot hand off, submit a plan or report completion.`
  if (!hasTools) turn.host.emit(notice(noTools))
  // Gemini hides any tool called `ask_user`, because it has one of its own.
  const url = turn.mcp.url + (about.programName === 'gemini-cli' ? '?askUser=baton_ask_user' : '')
  const headers = [{ name: 'Authorization', value: `Bearer ${turn.mcp.token}` }]
  const settings: NewSessionRequest = {
    cwd: turn.cwd,
    mcpServers: hasTools ? [{ type: 'http', name: 'baton', url, headers }] : [],
  }

  if (turn.session === null) {
    const reply = await agent.request(session.new, settings)
    return { ...about, id: reply.sessionId, reply }
  }
  const id = turn.forkAt ? await dialect.copySession?.(turn.session, turn.forkAt) : turn.session
  if (!id) return null
  try {
    const request = { ...settings, sessionId: id }
    if (hasResume) return { ...about, id, reply: await agent.request(session.resume, request) }
    const reply = await agent.request(session.load, request)
    await waitForReplay(updateCount)
    return { ...about, id, reply }
  } catch (error) {
    // Programs word a lost session in many ways. Any other error will recur in a new session.
    if (error instanceof RequestError && !isAuthRequired(error)) return null
    throw error
  }
}
