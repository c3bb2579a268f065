import type { Agent } from '@baton/shared'
import { byteLength, limits, mebibytes, plural } from '@baton/shared/internal'
import { maxHandoffs } from '../budgets/budgets.js'
import { noObstacle, passed, refuse, type Check, type Decision } from '../stream/refusal.js'
import { fitsInPrompt } from '../tasks/state.js'
import { isEventStream, liveHandoffs, runningHandoff } from './queries.js'
import type { Handoff, HandoffsState } from './state.js'
import type { Intent, Role, TurnId } from './values.js'

export const turnIsOver = refuse('conflict', 'That turn is over.')

export const ADOPTED =
  'That handoff ran before the conversation was adopted, so Baton does not have its files.'

/** Makes a rule for a command that only the running turn may send. Any other attempt is refused. */
export const fromRunningTurn =
  <Fields, Fact, State extends HandoffsState = HandoffsState>(
    rule: (task: State, handoff: Handoff, command: Fields) => Decision<Fact>,
  ) =>
  (task: State, command: TurnId & Fields): Decision<Fact> => {
    const handoff = runningHandoff(task, command)
    return handoff ? rule(task, handoff, command) : turnIsOver
  }

/** After an interrupt the task waits as if at rest, but an agent that was given a job by another still has it. */
export const noJobIsOpen = (task: HandoffsState): Check => {
  const name = liveHandoffs(task).at(-1)?.agent.name
  const advice = 'Let it go on, or cancel the task.'
  return noObstacle(
    name ? `${name} was interrupted, and has not finished its job. ${advice}` : null,
  )
}

/** Whether an agent's program can take a prompt. An event-stream program takes it as an argument. */
export const fitsProgram = (what: string, text: string, agent: Agent): Check => {
  if (!isEventStream(agent)) return fitsInPrompt(what, text)
  const why = `${agent.name} takes its prompt as a command-line argument`
  if (text.includes('\0')) return refuse('unusable', `${what} cannot hold a NUL character: ${why}.`)
  const limit = `the limit of ${limits.argumentBytes / 1024} KiB`
  return byteLength(text) <= limits.argumentBytes
    ? passed
    : refuse('too_large', `${what} is longer than ${limit}: ${why}. Attach a file instead.`)
}

const QUESTION_BYTES = 64 * 1024
const REPORT_BYTES = 1024 * 1024

export const toolNames = {
  handoff: 'handoff',
  ask: 'ask_user',
  plan: 'submit_plan',
  report: 'report_completion',
} as const satisfies Record<Intent['type'], string>

/** Anyone may ask. A planner may only plan, and only a planner may. */
export const mayUseTool = (role: Role, tool: Intent['type']): boolean =>
  tool === 'ask' || (role === 'planner') === (tool === 'plan')

/** Why an agent may not make this call of one of Baton's tools, in words for that agent, or null. */
export const obstacleToIntent = (
  task: HandoffsState,
  handoff: Handoff,
  intent: Intent,
): string | null => {
  const [earlier] = handoff.mayReplaceReport ? [] : handoff.intents
  if (handoff.abandoned) return 'The user has stopped this task. End your turn.'
  if (!mayUseTool(handoff.role, intent.type))
    return handoff.role === 'planner'
      ? `You were asked to plan, so ${toolNames[intent.type]} is not available. Use submit_plan.`
      : 'submit_plan is only for an agent that was asked to plan. Use report_completion.'
  if (earlier && (earlier.type !== intent.type || ['plan', 'report'].includes(intent.type)))
    return `You have already called ${toolNames[earlier.type]} in this turn, and that call stands. End your turn now.`
  if (intent.type !== 'handoff') {
    const maxBytes = intent.type === 'ask' ? QUESTION_BYTES : REPORT_BYTES
    return byteLength(JSON.stringify([...handoff.intents, intent])) > maxBytes
      ? `${toolNames[intent.type]} takes at most ${maxBytes / 1024} KiB in a turn. Be brief, or name a file.`
      : null
  }
  if (handoff.depth >= limits.nestedHandoffs)
    return `Handoffs nest at most ${limits.nestedHandoffs} deep. Do the job yourself, or report that you are blocked.`
  if (handoff.intents.length >= maxHandoffs(task))
    return `This task allows ${plural(maxHandoffs(task), 'handoff')}. End your turn now.`
  return byteLength(intent.prompt) > limits.promptBytes
    ? `A prompt is limited to ${mebibytes(limits.promptBytes)}. Put the rest in a file, and name the file.`
    : null
}
