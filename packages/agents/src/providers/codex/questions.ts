// Puts the questions of Codex, and of the user's MCP servers, to the user.
import { list, match, nullable, struct, withDefault } from '@baton/shared/internal'
import * as t from 'io-ts'
import { notice } from '../../turn/activity.js'
import { approvesPlan, isOwnWords, planQuestion } from '../../turn/plan-approval.js'
import type { Question, TurnHost } from '../../turn/turn.js'
import type { Call } from './json-rpc.js'
import type { AsyncQuestion } from './messages.js'

const YES_NO = ['Yes', 'No']

const text = withDefault(t.string, '')

const choice = (question: string, labels: readonly string[]): Question => ({
  question,
  options: labels.map((label) => ({ label, description: '' })),
  multiple: false,
})

const UserInputRequest = struct({
  questions: list(
    struct({
      id: t.string,
      question: t.string,
      isSecret: withDefault(t.boolean, false),
      options: withDefault(list(struct({ label: t.string, description: text })), []),
    }),
  ),
})

const askInPlanMode = async (
  host: TurnHost,
  { questions }: t.TypeOf<typeof UserInputRequest>,
  withdrawn: AbortSignal,
): Promise<object> => {
  const asked = questions.map(({ question, options, isSecret }) => ({
    question: isSecret ? `${question} (Your answer stays in the task's record.)` : question,
    options,
    multiple: false,
  }))
  const answers = (await host.askUser(asked, withdrawn)) ?? []
  const entries = questions.map(({ id }, at) => [id, { answers: answers.slice(at, at + 1) }])
  return { answers: Object.fromEntries(entries) }
}

const Field = struct({
  type: text,
  title: nullable(t.string),
  enum: withDefault(list(t.string), []),
})
const Elicitation = struct({
  serverName: t.string,
  message: text,
  url: nullable(t.string),
  requestedSchema: nullable(struct({ properties: withDefault(t.record(t.string, Field), {}) })),
})

const valueOf = (type: string, answer: string): unknown => {
  if (type === 'boolean') return /^(y|yes|true)$/i.test(answer.trim())
  if (type === 'array') return answer.split(/,\s*/)
  return type === 'number' || type === 'integer' ? Number(answer) : answer
}

/** An MCP server's form has one question for each field. With no field, it wants a yes or a no. */
const askForMcpServer = async (
  host: TurnHost,
  { serverName, message, url, requestedSchema }: t.TypeOf<typeof Elicitation>,
  withdrawn: AbortSignal,
): Promise<object> => {
  const intro = `The MCP server ${serverName} asks: ${message} ${url ?? ''}`.trim()
  const fields = Object.entries(requestedSchema?.properties ?? {})
  const questions = fields.map(([name, field]) =>
    choice(`${intro}\n\n${field.title ?? name}`, field.type === 'boolean' ? YES_NO : field.enum),
  )
  const asked = fields.length > 0 ? questions : [choice(intro, YES_NO)]
  const answers = await host.askUser(asked, withdrawn)
  if (!answers) return { action: 'cancel' }
  if (fields.length === 0 && !valueOf('boolean', answers[0] ?? '')) return { action: 'decline' }
  const entries = fields.map(([name, { type }], at) => [name, valueOf(type, answers[at] ?? '')])
  return { action: 'accept', content: Object.fromEntries(entries) }
}

/** Gives the reply to a request that holds questions, and null for any other request. */
export const answerQuestions = async (
  host: TurnHost,
  { method, params }: Call,
  withdrawn: AbortSignal,
): Promise<object | null> => {
  const input = method === 'item/tool/requestUserInput' && match(UserInputRequest, params)
  if (input) return askInPlanMode(host, input, withdrawn)
  const elicitation = method === 'mcpServer/elicitation/request' && match(Elicitation, params)
  return elicitation ? askForMcpServer(host, elicitation, withdrawn) : null
}

/** Newer models ask without waiting. Gives the message that answers them, if the user does. */
export const answerAsyncQuestions = async (
  host: TurnHost,
  questions: readonly AsyncQuestion[],
  withdrawn: AbortSignal,
): Promise<string | null> => {
  const asked = questions.map(({ title, options }) => choice(title, options))
  const answers = await host.askUser(asked, withdrawn)
  return answers && questions.map(({ title }, at) => `> ${title}\n\n${answers[at]}`).join('\n\n')
}

export const planModeNotice = notice('Codex is in plan mode until you approve a plan.')

/** Gives the message and the mode to go on with, or null to end the turn. */
export const askAboutPlan = async (
  host: TurnHost,
  plan: string,
  withdrawn: AbortSignal,
): Promise<{ readonly text: string; readonly mode: 'plan' | 'default' } | null> => {
  const [answer] = (await host.askUser([planQuestion(plan)], withdrawn)) ?? []
  if (!isOwnWords(answer)) return null
  return approvesPlan(answer)
    ? { text: 'I approve the plan. Carry it out.', mode: 'default' }
    : { text: answer, mode: 'plan' }
}
