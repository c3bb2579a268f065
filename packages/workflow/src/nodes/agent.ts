import { decode, parseJson, plural, toJsonSchema } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import type * as t from 'io-ts'
import type {
  AgentReply,
  AgentRequest,
  NodeContext,
  NodeDefinition,
  NodeOptions,
} from '../definition/types.js'
import { createNode, valueOf, type Dynamic, type OutputMapper } from './basic.js'

const DEFAULT_TRIES = 3

interface CommonOptions<S> extends NodeOptions {
  /** One of the workflow's roles, or an agent's name. */
  readonly agent: Dynamic<S, string>
  readonly prompt: Dynamic<S, string>
}

export interface AgentOptions<S> extends CommonOptions<S> {
  readonly output?: undefined
  readonly outputMapper?: OutputMapper<S, string>
}

export interface StructuredAgentOptions<S, A> extends CommonOptions<S> {
  /** The codec of the JSON that the agent must reply with. */
  readonly output: t.Decoder<unknown, A> & t.Mixed
  /** How many replies the agent may give before one must decode. 3 by default. */
  readonly maxTries?: number
  readonly outputMapper?: OutputMapper<S, A>
}

/** Where the JSON may be: the whole text, a fenced block (the last first), or between brackets. */
const jsonCandidates = (text: string): readonly string[] => [
  text,
  ...[...text.matchAll(/^```\w*[ \t]*\r?\n([^]*?)^```/gm)].map(([, body]) => body ?? '').reverse(),
  text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1),
  text.slice(text.indexOf('['), text.lastIndexOf(']') + 1),
]

const decodeReply = <A>(codec: t.Decoder<unknown, A>, reply: AgentReply): E.Either<string, A> => {
  const texts = [reply.output, reply.report?.summary ?? '']
  const values = texts.flatMap(jsonCandidates).map(parseJson).filter(E.isRight)
  const results = values.map(({ right }) => decode(codec, right, 'the JSON'))
  return results.find(E.isRight) ?? results[0] ?? E.left('it holds no valid JSON')
}

const formatInstruction = (codec: t.Mixed): string => {
  const schema = E.tryCatch(() => JSON.stringify(toJsonSchema(codec)), String)
  const shape = E.isRight(schema) ? `this JSON Schema: ${schema.right}` : `this type: ${codec.name}`
  return `End with a message that holds one JSON value, in a \`\`\`json block, of ${shape}`
}

/** An agent that reports that it failed or is blocked fails the step, which the user can resume. */
export const runAgentOrFail = async <S>(
  context: NodeContext<S>,
  request: AgentRequest,
): Promise<AgentReply> => {
  const reply = await context.runAgent(request)
  const { report } = reply
  if (!report || report.status === 'complete') return reply
  const reason = report.blockedReason ?? report.summary
  throw new Error(`${request.agent} reported ${report.status}: ${reason}`)
}

const askForJson = async <S, A>(
  context: NodeContext<S>,
  { agent, prompt }: AgentRequest,
  { output, maxTries = DEFAULT_TRIES }: StructuredAgentOptions<S, A>,
): Promise<A> => {
  const instruction = formatInstruction(output)
  let request: AgentRequest = { agent, prompt: `${prompt}\n\n${instruction}` }
  for (let tries = 1; ; tries++) {
    const reply = await runAgentOrFail(context, request)
    const decoded = decodeReply(output, reply)
    if (E.isRight(decoded)) return decoded.right
    const failure = `${agent} gave no usable reply in ${plural(tries, 'attempt')}: ${decoded.left}`
    if (tries >= maxTries) throw new Error(failure)
    const correction = `Your reply could not be used: ${decoded.left}.\n\n${instruction}`
    request = { agent, prompt: correction, continues: reply.handoffIndex }
  }
}

/** A recorded handoff. With `output`, the reply is decoded, and an error goes back to the agent. */
export function agentNode<S>(options: AgentOptions<S>): NodeDefinition<S>
export function agentNode<S, A>(options: StructuredAgentOptions<S, A>): NodeDefinition<S>
export function agentNode<S, A>(
  options: AgentOptions<S> | StructuredAgentOptions<S, A>,
): NodeDefinition<S> {
  return createNode('agent', options, async (context) => {
    const agent = valueOf(options.agent, context)
    const prompt = valueOf(options.prompt, context)
    if (options.output) {
      const value = await askForJson(context, { agent, prompt }, options)
      return options.outputMapper?.(value, context)
    }
    const { output } = await runAgentOrFail(context, { agent, prompt })
    return options.outputMapper?.(output, context)
  })
}
