import type { RequestHandler } from 'express'
import * as E from 'fp-ts/lib/Either.js'
import { bearerOf } from '../http/access.js'
import { bytesOf, jsonOf } from '../http/mount.js'
import { sendProblem } from '../http/problem.js'
import type { Services } from '../runtime/services.js'
import { agentTools } from './agent-tools.js'

/** Serves an agent's tools. Its token works here alone, and only during its turn. */
export const mcpEndpoint =
  (services: Services, version: string): RequestHandler =>
  async (request, response) => {
    const caller = services.callers.get(bearerOf(request) ?? '')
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
    // The SDK is large, and a server whose agents never call a tool does without it.
    const { answerOverHttp, toolServer } = await import('./tool-server.js')
    await answerOverHttp(
      toolServer(agentTools(services, caller), version),
      request,
      body.right,
      response,
    )
  }
