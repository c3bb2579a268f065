import { setTimeout as sleep } from 'node:timers/promises'
import {
  methods,
  PROTOCOL_VERSION,
  RequestError,
  type ClientContext,
} from '@agentclientprotocol/sdk'
import type { ContentBlock, InitializeRequest, NewSessionRequest } from '@agentclientprotocol/sdk'
import type { Turn } from '../../turn.js'

const REPLAY_QUIET_MS = 200

/** Loading replays the conversation as updates, and a program may still be sending them after its reply. */
const awaitQuiet = async (updatesSeen: () => number): Promise<void> => {
  for (let seen = -1; seen !== updatesSeen();) {
    seen = updatesSeen()
    await sleep(REPLAY_QUIET_MS)
  }
}

/** Opens or continues a conversation. Null when the program no longer has the one asked for. */
export const openSession = async (
  agent: ClientContext,
  turn: Turn,
  updatesSeen: () => number,
): Promise<{ id: string; lasts: boolean; name: string | undefined } | null> => {
  const { session } = methods.agent
  const hello: InitializeRequest = {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
    clientInfo: { name: 'baton', version: '1' },
  }
  const { agentCapabilities: can, agentInfo } = await agent.request(methods.agent.initialize, hello)
  const canResume = Boolean(can?.sessionCapabilities?.resume)
  const about = { lasts: canResume || Boolean(can?.loadSession), name: agentInfo?.name }

  const headers = [{ name: 'Authorization', value: `Bearer ${turn.mcp.token}` }]
  const hasTools = can?.mcpCapabilities?.http
  if (!hasTools)
    turn.host.emit({
      type: 'progress',
      content: "This program takes no MCP server over HTTP, so it runs without Baton's tools.",
    })
  // Gemini hides any tool called `ask_user`, taking it for its own.
  const url = about.name === 'gemini-cli' ? `${turn.mcp.url}?askUser=baton_ask_user` : turn.mcp.url
  const place: NewSessionRequest = {
    cwd: turn.cwd,
    mcpServers: hasTools ? [{ type: 'http', name: 'baton', url, headers }] : [],
  }

  if (turn.session === null)
    return { ...about, id: (await agent.request(session.new, place)).sessionId }
  try {
    const asked = { ...place, sessionId: turn.session }
    if (canResume) await agent.request(session.resume, asked)
    else await agent.request(session.load, asked).then(() => awaitQuiet(updatesSeen))
    return { ...about, id: turn.session }
  } catch (error) {
    // Programs word this in many ways. Any other trouble will show again in a new conversation.
    if (error instanceof RequestError) return null
    throw error
  }
}

/**
 * The protocol has no system prompt, so the instructions lead a conversation's first message. And
 * something must lead an input that begins with `/` or `$`, or it would run as a command.
 */
export const promptOf = ({ session, instructions, input }: Turn): ContentBlock[] => {
  const lead =
    session === null ? instructions : /^\s*[/$]/.test(input) ? 'A message for you:' : null
  return [...(lead ? [lead] : []), input].map((text) => ({ type: 'text', text }))
}
