import type { RequestHandler } from 'express'
import * as E from 'fp-ts/lib/Either.js'
import { bearerOf } from '../http/access.js'
import { bytesOf, jsonOf } from '../http/mount.js'
import { sendProblem } from '../http/problem.js'
import type { Services } from '../runtime/services.js'
import { agentTools } from './agent-tools.js'
import { match, Text } from '@baton/shared/internal'
import { toolNames } from '../core/turn-rules.js'
import { callerOf } from '../runtime/turn-token.js'

/** Serves an agent's tools. Its token works here alone, and only during its turn. */
export const mcpEndpoint =
  (services: Services, version: string): RequestHandler =>
  async (request, response) => {
    const caller = await callerOf(services, bearerOf(request))
    if (!caller)
      return sendProblem(
        response,
        401,
        'This token belongs to no running turn. Use BATON_MCP_TOKEN.',
      )
    if (request.method !== 'POST')
      return sendProblem(response.set('Allow', 'POST'), 405, 'Send each MCP message as a POST.')
    const body = jsonOf(bytesOf(request))
    if (E.isLeft(body)) return sendProblem(response, 400, body.left)
    // For a program that keeps the name `ask_user` for a tool of its own.
    const alias = match(Text, request.query.askUser)
    const tools = agentTools(services, caller, request.get('idempotency-key')).map((tool) =>
      alias && tool.name === toolNames.ask ? { ...tool, name: alias } : tool,
    )
    // The SDK is large, and a server whose agents never call a tool does without it.
    const { answerOverHttp, toolServer } = await import('./tool-server.js')
    await answerOverHttp(toolServer(tools, version), request, body.right, response)
  }
