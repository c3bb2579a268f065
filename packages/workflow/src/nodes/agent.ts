import { decode, parseJson, plural, toJsonSchema } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import type * as t from 'io-ts'
import type { AgentReply, AgentRequest, NodeBasics, NodeContext, NodeDefinition } from '../types.js'
import { node, valueFrom, type From } from './basics.js'
import type { OutputMapper } from './simple.js'

const DEFAULT_TRIES = 3

interface Common<S> extends NodeBasics {
  /** One of the workflow's roles, or an agent's name. */
  readonly agent: From<S, string>
  readonly prompt: From<S, string>
}

export interface AgentOptions<S> extends Common<S> {
  readonly output?: undefined
  readonly outputMapper?: OutputMapper<S, string>
}

export interface StructuredAgentOptions<S, A> extends Common<S> {
  /** The codec of the JSON that the agent must reply with. */
  readonly output: t.Decoder<unknown, A> & t.Mixed
  /** How often the agent may try to get it right. 3 by default. */
  readonly maxTries?: number
  readonly outputMapper?: OutputMapper<S, A>
}

/** Where the JSON may be: the whole text, a fenced block (the last first), or between brackets. */
const candidatesIn = (text: string): readonly string[] => [
  text,
  ...[...text.matchAll(/^```\w*[ \t]*\r?\n([^]*?)^```/gm)].map(([, body]) => body ?? '').reverse(),
  text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1),
  text.slice(text.indexOf('['), text.lastIndexOf(']') + 1),
]

const decodeReply = <A>(
  codec: t.Decoder<unknown, A>,
  { output, report }: AgentReply,
): E.Either<string, A> => {
  const values = [output, report?.summary ?? '']
    .flatMap(candidatesIn)
    .map(parseJson)
    .filter(E.isRight)
  const results = values.map(({ right }) => decode(codec, right, 'the JSON'))
  return results.find(E.isRight) ?? results[0] ?? E.left('it holds no valid JSON')
}

const formatNote = (codec: t.Mixed): string => {
  const schema = E.tryCatch(() => JSON.stringify(toJsonSchema(codec)), String)
  const shape = E.isRight(schema) ? `this JSON Schema: ${schema.right}` : `this type: ${codec.name}`
  return `End with a message that holds one JSON value, in a \`\`\`json block, of ${shape}`
}

/** An agent that reports that it failed or is blocked fails the step, which the user can resume. */
export const runToEnd = async <S>(
  context: NodeContext<S>,
  request: AgentRequest,
): Promise<AgentReply> => {
  const reply = await context.runAgent(request)
  const { report } = reply
  if (report && report.status !== 'complete')
    throw new Error(
      `${request.agent} reported ${report.status}: ${report.blockedReason ?? report.summary}`,
    )
  return reply
}

const structured = async <S, A>(
  context: NodeContext<S>,
  options: StructuredAgentOptions<S, A>,
): Promise<A> => {
  const { output, maxTries = DEFAULT_TRIES } = options
  const agent = valueFrom(options.agent, context)
  let request: AgentRequest = {
    agent,
    prompt: `${valueFrom(options.prompt, context)}\n\n${formatNote(output)}`,
  }
  for (let tries = 1; ; tries++) {
    const reply = await runToEnd(context, request)
    const decoded = decodeReply(output, reply)
    if (E.isRight(decoded)) return decoded.right
    if (tries >= maxTries)
      throw new Error(
        `${agent} gave no usable reply in ${plural(tries, 'attempt')}: ${decoded.left}`,
      )
    const prompt = `Your reply could not be used: ${decoded.left}.\n\n${formatNote(output)}`
    request = { agent, prompt, continues: reply.handoffIndex }
  }
}

/** A recorded handoff. With `output`, the reply is decoded, and an error goes back to the agent. */
export function agentNode<S>(options: AgentOptions<S>): NodeDefinition<S>
export function agentNode<S, A>(options: StructuredAgentOptions<S, A>): NodeDefinition<S>
export function agentNode<S, A>(
  options: AgentOptions<S> | StructuredAgentOptions<S, A>,
): NodeDefinition<S> {
  return node('agent', options, async (context) => {
    if (options.output) {
      const value = await structured(context, options)
      return options.outputMapper?.(value, context)
    }
    const request = {
      agent: valueFrom(options.agent, context),
      prompt: valueFrom(options.prompt, context),
    }
    const { output } = await runToEnd(context, request)
    return options.outputMapper?.(output, context)
  })
}
