// What differs between the programs that speak the Agent Client Protocol.
import type { Usage } from '@baton/shared'
import { addUsage, decodeJson, list, nullable, struct, unknownUsage } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import type { Environment } from '@baton/process'
import type { Turn } from '../../turn.js'
import { modelOf } from '../model-name.js'
import { requireTrustFor } from '../policy.js'
import type { Login, Trouble } from '../trouble.js'

export interface Dialect {
  readonly login: Login
  readonly argv: readonly string[]
  readonly env: Environment
  /** The refused request that a line of its log tells of. The protocol says nothing of retries. */
  readonly refusalIn: (line: string) => Trouble | null
  /** Reads what a program's reply leaves out from its own record of the conversation. */
  readonly review?: (sessionId: string, sinceMs: number) => Promise<Review>
}

export interface Review {
  readonly usage: Usage
  /** The model server's status, if it refused a request. */
  readonly status: number | null
}

const retryWithStatus = (line: string): Trouble | null => {
  const status = Number(/status:? ([45]\d\d)\b.*retry/i.exec(line)?.[1])
  return status ? { message: `the model server answered ${status}`, status } : null
}

/** Its log has no status, but it retries only a limit or an overload, and without end. */
const opencodeRefusal = (line: string): Trouble | null => {
  const message = /message="stream error".* small=false .*error\.error="(?:\w+: )?(.*)"/.exec(
    line,
  )?.[1]
  return message ? { message, status: 429 } : null
}

const modelFlag = (turn: Turn): readonly string[] => {
  const model = modelOf(turn.agent)
  return model ? [`--model=${model}`] : []
}

export const gemini = (turn: Turn): Dialect => {
  requireTrustFor(turn, ['.gemini'])
  return {
    login: { label: 'Gemini CLI', command: 'gemini' },
    argv: ['gemini', '--acp', '--approval-mode=default', ...modelFlag(turn)],
    // Each worktree is a folder that Gemini has not seen, where it would load no MCP server.
    env: { GEMINI_CLI_TRUST_WORKSPACE: 'true' },
    refusalIn: retryWithStatus,
  }
}

const Export = struct({
  messages: list(
    struct({
      info: struct({
        time: struct({ created: t.number }),
        cost: nullable(t.number),
        error: nullable(struct({ data: struct({ statusCode: nullable(t.number) }) })),
        tokens: nullable(
          struct({
            input: t.number,
            output: t.number,
            reasoning: t.number,
            cache: struct({ read: t.number, write: t.number }),
          }),
        ),
      }),
    }),
  ),
})

/** opencode's reply counts only the last model call, but its export of a session has them all. */
const reviewExport = async (
  turn: Turn,
  env: Environment,
  sessionId: string,
  sinceMs: number,
): Promise<Review> => {
  const program = await turn.launch(['opencode', 'export', sessionId], env)
  let text = ''
  program.endInput()
  await program.read((line) => (text += line))
  const exported = decodeJson(Export, text)
  const all = E.isRight(exported) ? exported.right.messages.map(({ info }) => info) : []
  const messages = all.filter(({ time }) => time.created >= sinceMs)
  const usages = messages.map(({ tokens, cost }): Usage => {
    if (!tokens) return unknownUsage
    const { input, output, reasoning, cache } = tokens
    return {
      inputTokens: input + cache.read + cache.write,
      cachedInputTokens: cache.read,
      outputTokens: output + reasoning,
      // It says 0 for a model whose price it does not know.
      costUsd: cost || null,
    }
  })
  return {
    usage: usages.reduce(addUsage, unknownUsage),
    status: messages.at(-1)?.error?.data.statusCode ?? null,
  }
}

export const opencode = (turn: Turn): Dialect => {
  const own = decodeJson(t.UnknownRecord, turn.env.OPENCODE_CONFIG_CONTENT || '{}')
  const model = modelOf(turn.agent)
  const settings = { experimental: { continue_loop_on_deny: true }, ...(model && { model }) }
  const asked = ['edit', 'bash', 'webfetch', 'websearch', 'external_directory'].map((name) => [
    name,
    'ask',
  ])
  const env = {
    // By default opencode asks for nothing. Its `task` tool's sub-agents could not ask at all.
    OPENCODE_PERMISSION: JSON.stringify({ ...Object.fromEntries(asked), task: 'deny' }),
    ...(E.isRight(own) && {
      OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...own.right, ...settings }),
    }),
    ...(!turn.trustedRepo && { OPENCODE_DISABLE_PROJECT_CONFIG: '1' }),
  }
  return {
    login: { label: 'opencode', command: 'opencode auth login' },
    // Only its log tells of retries.
    argv: ['opencode', 'acp', '--print-logs', '--log-level=ERROR'],
    env,
    refusalIn: opencodeRefusal,
    review: (sessionId, sinceMs) => reviewExport(turn, env, sessionId, sinceMs),
  }
}

export const generic = ({ agent }: Turn): Dialect => {
  const program = agent.command?.[0] ?? ''
  return {
    login: { label: `"${program}"`, command: program },
    argv: agent.command ?? [],
    env: {},
    refusalIn: retryWithStatus,
  }
}
