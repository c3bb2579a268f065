import { toolNames } from '@baton/domain'
import { match, Text } from '@baton/shared/internal'
import type { RequestHandler } from 'express'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { bearerOf } from '../../http/access.js'
import { decodeBody, signalOf } from '../../http/body.js'
import { sendFailure, sendProblem } from '../../http/problem.js'
import type { Ports } from '../../ports/ports.js'
import { agentTools, type ToolPorts } from './agent-tools.js'
import type { Tool } from '../../mcp/tool.js'
import { turnOfToken, type RunningTurn } from './turn-token.js'

const NO_TURN = 'This token belongs to no running turn. Use BATON_MCP_TOKEN.'

/** The tools of features that build on handoffs. */
type MoreTools = (turn: RunningTurn, signal: AbortSignal) => readonly Tool[]

/** Serves an agent's tools. A turn's token works here alone, and only during that turn. */
export const mcpEndpoint =
  (
    ports: ToolPorts & Ports<'server' | 'report' | 'warmPrograms'>,
    moreTools: MoreTools,
  ): RequestHandler =>
  async (request, response) => {
    const token = bearerOf(request) ?? ''
    const turn = await turnOfToken(ports, ports.warmPrograms?.tokens.get(token) ?? token)()
    if (E.isLeft(turn)) return sendFailure(response, turn.left, ports.report)
    if (!turn.right) return sendProblem(response, 401, NO_TURN)
    if (request.method !== 'POST')
      return sendProblem(response.set('Allow', 'POST'), 405, 'Send each MCP message as a POST.')
    const body = decodeBody(t.unknown, request)
    if (E.isLeft(body)) return sendProblem(response, 400, body.left)

    // For a program that keeps the name `ask_user` for a tool of its own.
    const alias = match(Text, request.query.askUser)
    const key = request.get('idempotency-key')
    const signal = signalOf(response)
    const tools = [
      ...agentTools(ports, turn.right, signal, key),
      ...moreTools(turn.right, signal),
    ].map((tool) => (alias && tool.name === toolNames.ask ? { ...tool, name: alias } : tool))
    // The SDK is large, and a server whose agents never call a tool does without it.
    const { answerOverHttp, toolServer } = await import('../../mcp/tool-server.js')
    await answerOverHttp(toolServer(tools, ports.server.version), request, body.right, response)
  }
