// What differs between the programs that speak the Agent Client Protocol.
import type { Environment } from '@baton/process'
import type { Usage } from '@baton/shared'
import { addUsage, jsonOrNull, list, match, nullable, struct } from '@baton/shared/internal'
import { unknownUsage } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { findUntrustedSettings } from '../../permissions/policy.js'
import type { Login, ProviderError } from '../../turn/endings.js'
import { modelFlag, modelOf } from '../../turn/model-name.js'
import type { Provider, Turn } from '../../turn/turn.js'

type Recorded = { readonly usage: Usage; readonly status: number | null } | null

export interface Dialect extends Omit<Provider, 'talk'> {
  readonly login: (turn: Turn) => Login
  /** Reads a retried request from a line of the program's log. The protocol reports no retries. */
  readonly parseRetry: (line: string) => ProviderError | null
  /** Reads this turn's usage, and the HTTP status of its error, from the program's own record. */
  readonly readRecord?: (turn: Turn, sessionId: string, sinceMs: number) => Promise<Recorded>
}

export const generic: Dialect = {
  login: ({ agent }) => ({ label: `"${agent.command?.[0]}"`, command: agent.command?.[0] ?? '' }),
  command: ({ agent }) => ({ argv: agent.command ?? [] }),
  parseRetry: (line) => {
    const status = Number(/status:? ([45]\d\d)\b.*retry/i.exec(line)?.[1])
    return status ? { message: `the model server answered ${status}`, status } : null
  },
}

export const gemini: Dialect = {
  login: () => ({ label: 'Gemini CLI', command: 'gemini' }),
  findProblem: (turn) => findUntrustedSettings(turn, '.gemini'),
  command: ({ agent }) => ({
    argv: ['gemini', '--acp', '--approval-mode=default', ...modelFlag(agent)],
    // Each worktree is a folder that Gemini has not seen, where it would load no MCP server.
    env: { GEMINI_CLI_TRUST_WORKSPACE: 'true' },
  }),
  parseRetry: generic.parseRetry,
}

const Cache = struct({ read: t.number, write: t.number })
const OpencodeMessage = struct({
  time: struct({ created: t.number }),
  cost: nullable(t.number),
  error: nullable(struct({ data: struct({ statusCode: nullable(t.number) }) })),
  tokens: nullable(
    struct({ input: t.number, output: t.number, reasoning: t.number, cache: Cache }),
  ),
})
const OpencodeExport = struct({ messages: list(struct({ info: OpencodeMessage })) })

const usageOf = ({ tokens, cost }: t.TypeOf<typeof OpencodeMessage>): Usage => {
  if (!tokens) return unknownUsage
  return {
    inputTokens: tokens.input + tokens.cache.read + tokens.cache.write,
    cachedInputTokens: tokens.cache.read,
    outputTokens: tokens.output + tokens.reasoning,
    // opencode gives 0 for a model whose price it does not know.
    costUsd: cost || null,
  }
}

const opencodeEnvironment = (turn: Turn): Environment => {
  const usersConfig = match(t.UnknownRecord, jsonOrNull(turn.env.OPENCODE_CONFIG_CONTENT || '{}'))
  const model = modelOf(turn.agent)
  const config = { experimental: { continue_loop_on_deny: true }, ...(model && { model }) }
  const tools = ['edit', 'bash', 'webfetch', 'websearch', 'external_directory']
  const ask = Object.fromEntries(tools.map((tool) => [tool, 'ask']))
  return {
    // By default opencode asks for nothing. The sub-agents of its `task` tool could not ask at all.
    OPENCODE_PERMISSION: JSON.stringify({ ...ask, task: 'deny' }),
    ...(usersConfig && { OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...usersConfig, ...config }) }),
    ...(!turn.trustedRepo && { OPENCODE_DISABLE_PROJECT_CONFIG: '1' }),
  }
}

const OPENCODE_RETRY = /message="stream error".* small=false .*error\.error="(?:\w+: )?(.*)"/

export const opencode: Dialect = {
  login: () => ({ label: 'opencode', command: 'opencode auth login' }),
  command: (turn) => ({
    argv: ['opencode', 'acp', '--print-logs', '--log-level=ERROR'],
    env: opencodeEnvironment(turn),
  }),
  // Its log has no status. It retries only a limit or an overload, and it never gives up.
  parseRetry: (line) => {
    const message = OPENCODE_RETRY.exec(line)?.[1]
    return message ? { message, status: 429 } : null
  },
  // Its reply counts only the last model call, but its export of a session has them all.
  readRecord: async (turn, sessionId, sinceMs) => {
    const program = await turn.launch(['opencode', 'export', sessionId], opencodeEnvironment(turn))
    if (E.isLeft(program)) return null
    let text = ''
    program.right.endInput()
    await program.right.read((line) => (text += line))
    const all = match(OpencodeExport, jsonOrNull(text))?.messages ?? []
    const messages = all.map(({ info }) => info).filter(({ time }) => time.created >= sinceMs)
    const usage = messages.map(usageOf).reduce(addUsage, unknownUsage)
    return { usage, status: messages.at(-1)?.error?.data.statusCode ?? null }
  },
}
