// Beginning a conversation with a planner or a lead.
import type { Agent, Budget } from '@baton/shared'
import { defaultAgentName, type Fact, type TaskState } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { handoffsSpent, raise, recordFull } from './budget.js'
import type { CommandOf, Decision } from './command.js'
import { fitsProgram, fitsPrompt, given, unless } from './guards.js'
import { opened } from './handoffs.js'
import { brief, paragraphs } from './prompts.js'

/** The conversation that a message or a resume goes on with. Null when it must start the task. */
export const conversationOf = ({ entry, status }: TaskState): TaskState['entry'] =>
  entry?.role === 'planner' && status.type === 'completed' ? null : entry

export const recipientName = (state: TaskState, ifFirst?: string | null): string =>
  conversationOf(state)?.agent.name ?? ifFirst ?? defaultAgentName(state)

export const withBudget = (
  state: TaskState,
  change: Partial<Budget> | null,
): [TaskState, Fact[]] => {
  const budget = raise(state.budget, change ?? {})
  return [{ ...state, budget }, change ? [{ type: 'BudgetSet', budget }] : []]
}

/** Opens a new conversation. Without a prompt, it gets the brief and the queued messages. */
export const begin = (
  state: TaskState,
  role: 'planner' | 'lead',
  agent: Agent,
  asked: string | null,
): Decision => {
  const messages = state.queuedMessages.filter((text) => text !== state.description)
  const prompt = asked ?? paragraphs(brief(state), ...messages)
  const delivered = asked === null ? state.queuedMessages.length : 0
  return given(
    [fitsProgram('The prompt', prompt, agent), unless(recordFull(state) ?? handoffsSpent(state))],
    () =>
      E.right([
        { type: 'AgentChosen', role, agent },
        opened(state, { agent, role, prompt, delivered, briefed: asked === null }),
      ]),
  )
}

export const after = (facts: readonly Fact[], decision: Decision): Decision =>
  E.map((later: readonly Fact[]) => [...facts, ...later])(decision)

const beginWorkflow = (
  state: TaskState,
  { run, prompt: asked }: CommandOf<'StartWorkflow'>,
): Decision => {
  const prompt = asked ?? brief(state)
  return given([fitsPrompt('The prompt', prompt), unless(recordFull(state))], () =>
    E.right([{ type: 'WorkflowStarted', ...run, prompt, briefed: asked === null }]),
  )
}

export const start = (
  earlier: TaskState,
  command: CommandOf<'Start' | 'StartWorkflow'>,
): Decision => {
  const [state, facts] = withBudget(earlier, command.budget)
  const unattended = command.unattended ?? false
  const mode: Fact[] =
    unattended === state.unattended ? [] : [{ type: 'UnattendedSet', unattended }]
  return after(
    [...facts, ...mode],
    command.type === 'Start'
      ? begin(state, 'lead', command.agent, command.prompt)
      : beginWorkflow(state, command),
  )
}
