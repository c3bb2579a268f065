import { setTimeout as sleep } from 'node:timers/promises'
import { methods, PROTOCOL_VERSION, RequestError } from '@agentclientprotocol/sdk'
import type { ClientContext, ContentBlock, NewSessionRequest } from '@agentclientprotocol/sdk'
import type { Turn } from '../../turn/turn.js'

const REPLAY_QUIET_MS = 200
const NO_TOOLS = "This program takes no MCP server over HTTP, so it runs without Baton's tools."

/** Loading a session replays it as updates, which a program may still be sending after its reply. */
const waitForReplay = async (updateCount: () => number): Promise<void> => {
  for (let before = -1; before !== updateCount();) {
    before = updateCount()
    await sleep(REPLAY_QUIET_MS)
  }
}

/** Starts or resumes a conversation. Null when the program has lost the one to resume. */
export const openSession = async (
  agent: ClientContext,
  turn: Turn,
  updateCount: () => number,
): Promise<{ id: string; isResumable: boolean; programName: string | undefined } | null> => {
  const { initialize, session } = methods.agent
  const { agentCapabilities: capabilities, agentInfo } = await agent.request(initialize, {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
    clientInfo: { name: 'baton', version: '1' },
  })
  const hasResume = Boolean(capabilities?.sessionCapabilities?.resume)
  const programName = agentInfo?.name
  const about = { isResumable: hasResume || Boolean(capabilities?.loadSession), programName }

  const hasTools = capabilities?.mcpCapabilities?.http
  if (!hasTools) turn.host.emit({ type: 'progress', content: NO_TOOLS })
  // Gemini hides any tool called `ask_user`, because it has one of its own.
  const url = programName === 'gemini-cli' ? `${turn.mcp.url}?askUser=baton_ask_user` : turn.mcp.url
  const headers = [{ name: 'Authorization', value: `Bearer ${turn.mcp.token}` }]
  const settings: NewSessionRequest = {
    cwd: turn.cwd,
    mcpServers: hasTools ? [{ type: 'http', name: 'baton', url, headers }] : [],
  }

  if (turn.session === null)
    return { ...about, id: (await agent.request(session.new, settings)).sessionId }
  try {
    const request = { ...settings, sessionId: turn.session }
    if (hasResume) await agent.request(session.resume, request)
    else await agent.request(session.load, request).then(() => waitForReplay(updateCount))
    return { ...about, id: turn.session }
  } catch (error) {
    // Programs word a lost session in many ways. Any other error will recur in a new session.
    if (error instanceof RequestError) return null
    throw error
  }
}

/**
 * The protocol has no system prompt, so the instructions go before a conversation's first message.
 * A later message that begins with `/` or `$` also gets a preface, or it would run as a command.
 */
export const promptOf = ({ session, instructions, input }: Turn): ContentBlock[] => {
  const preface = session === null ? instructions : /^\s*[/$]/.test(input) && 'A message for you:'
  return (preface ? [preface, input] : [input]).map((text) => ({ type: 'text', text }))
}
