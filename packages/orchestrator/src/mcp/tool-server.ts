import type { IncomingMessage, ServerResponse } from 'node:http'
import { Server } from '@modelcontextprotocol/sdk/server/index.js'
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js'
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js'
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js'
import * as E from 'fp-ts/lib/Either.js'
import type { Stop, Tool } from './tool.js'

export const toolServer = (tools: readonly Tool[], version: string): Server => {
  const server = new Server({ name: 'baton', version }, { capabilities: { tools: {} } })
  const listed = tools.filter((tool) => tool.listed)
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: listed.map(({ name, description, inputSchema, readOnly }) => ({
      name,
      description,
      inputSchema: { ...inputSchema, type: 'object' as const },
      annotations: { readOnlyHint: readOnly },
    })),
  }))
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    const tool = tools.find(({ name }) => name === params.name)
    const names = listed.map(({ name }) => name).join(', ')
    const reply = tool
      ? await tool.call(params.arguments)
      : E.left(`There is no tool named "${params.name}". The tools are: ${names}.`)
    return { content: [{ type: 'text', text: E.toUnion(reply) }], isError: E.isLeft(reply) }
  })
  return server
}

/** Answers one message with JSON, keeping no session and asking for no particular headers. */
export const answerOverHttp = async (
  server: Server,
  request: IncomingMessage,
  parsedBody: unknown,
  response: ServerResponse,
): Promise<void> => {
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true })
  const json = 'application/json'
  const headers = { accept: `${json}, text/event-stream`, 'content-type': json }
  const message = new Request(`http://localhost${request.url}`, { method: 'POST', headers })
  await server.connect(transport)
  try {
    const reply = await transport.handleRequest(message, { parsedBody })
    response.writeHead(reply.status, [...reply.headers].flat()).end(await reply.text())
  } finally {
    await server.close()
  }
}

export const answerOverStdio = async (tools: readonly Tool[], version: string): Promise<Stop> => {
  const server = toolServer(tools, version)
  await server.connect(new StdioServerTransport())
  return () => server.close()
}
