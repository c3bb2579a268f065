// Answers what Claude Code asks during a turn: permissions, its own questions, and plan approval.
import { list, match, struct, withDefault } from '@baton/shared/internal'
import * as t from 'io-ts'
import { decideUnlessListed } from '../../permissions/policy.js'
import { approvesPlan, planQuestion } from '../../turn/plan-approval.js'
import type { Turn } from '../../turn/turn.js'
import type { Channel } from './channel.js'
import { answerForm, Elicitation, type Ask } from './elicitation.js'
import { flag, words, type MessageOf } from './messages.js'
import { actionOf } from './permissions.js'

const ToolRequest = struct({
  subtype: t.literal('can_use_tool'),
  tool_name: t.string,
  tool_use_id: words,
  input: t.UnknownRecord,
})
type Input = Readonly<Record<string, unknown>>

const Option = struct({ label: t.string, description: words })
export const AskedQuestions = struct({
  questions: list(
    struct({ question: t.string, multiSelect: flag, options: withDefault(list(Option), []) }),
  ),
})

const allow = (updatedInput: Input): object => ({ behavior: 'allow', updatedInput })
const deny = (message: string): object => ({ behavior: 'deny', message })
const NO_ANSWER = deny('The user gave no answer.')

const answerQuestions = async (input: Input, ask: Ask): Promise<object> => {
  const asked = match(AskedQuestions, input)?.questions
  if (!asked) return deny('Baton could not read these questions. Ask them with its ask_user tool.')
  const given = await ask(
    asked.map(({ multiSelect, ...rest }) => ({ ...rest, multiple: multiSelect })),
  )
  if (!given) return NO_ANSWER
  const answers = Object.fromEntries(asked.map(({ question }, index) => [question, given[index]]))
  return allow({ ...input, answers })
}

const approvePlan = async (input: Input, ask: Ask): Promise<object> => {
  const [answer] = (await ask([planQuestion(match(t.string, input.plan) ?? '')])) ?? []
  if (answer === undefined) return NO_ANSWER
  if (!approvesPlan(answer)) return deny(`The user has not approved the plan, and says: ${answer}`)
  const updatedPermissions = [{ type: 'setMode', mode: 'acceptEdits', destination: 'session' }]
  return { ...allow(input), updatedPermissions }
}

interface Requests {
  readonly answer: (line: MessageOf<'control_request'>) => Promise<void>
  readonly withdraw: (requestId: string) => void
  readonly withdrawAll: () => void
}

/** `showCall` puts a tool call in the activity, before the user is asked about it. */
export const requestHandler = (
  turn: Turn,
  channel: Channel,
  showCall: (callId: string) => void,
): Requests => {
  const open = new Map<string, AbortController>()
  let lastQuestion: ReturnType<Ask> = Promise.resolve(null)

  const responseTo = async (request: unknown, withdrawn: AbortSignal): Promise<object | null> => {
    // A turn has one open question at a time.
    const ask: Ask = (questions) =>
      (lastQuestion = lastQuestion.then(() =>
        withdrawn.aborted ? null : turn.host.askUser(questions, withdrawn),
      ))
    const form = match(Elicitation, request)
    if (form) return answerForm(form, ask)
    const call = match(ToolRequest, request)
    if (!call) return null
    const { tool_name: tool, input } = call
    showCall(call.tool_use_id)
    if (tool === 'AskUserQuestion') return answerQuestions(input, ask)
    if (tool === 'ExitPlanMode') return approvePlan(input, ask)
    const verdict = await decideUnlessListed(turn, actionOf(turn, tool, input), withdrawn)
    return verdict.allowed ? allow(input) : deny(verdict.message)
  }

  return {
    answer: async ({ request_id, request }) => {
      const withdrawal = new AbortController()
      open.set(request_id, withdrawal)
      const response = await responseTo(request, withdrawal.signal)
      open.delete(request_id)
      if (withdrawal.signal.aborted) return
      const outcome = response
        ? { subtype: 'success', response }
        : { subtype: 'error', error: 'Baton does not handle this request.' }
      channel.send({ type: 'control_response', response: { request_id, ...outcome } })
    },
    withdraw: (requestId) => open.get(requestId)?.abort(),
    withdrawAll: () => open.forEach((withdrawal) => withdrawal.abort()),
  }
}
