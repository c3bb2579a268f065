// Going on after a wait, a failure or a cancel.
import type { Agent } from '@baton/shared'
import type { Handoff, TaskState } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { handoffBarrier, turnBarrier } from './budget.js'
import { refuse, type CommandOf, type Decision } from './command.js'
import { given, unless } from './guards.js'
import { continued, liveHandoffs, retried, takenOver } from './handoffs.js'
import { notices } from './prompts.js'
import { after, begin, conversationOf, withBudget } from './starting.js'

const resumeOpen = (state: TaskState, handoff: Handoff, takeover: Agent | null): Decision => {
  const { step } = handoff
  if (takeover && takeover.name !== handoff.agent.name)
    return given([unless(handoffBarrier(state))], () =>
      E.right(takenOver(state, handoff, takeover)),
    )
  return given([unless(step.type === 'idle' ? handoffBarrier(state) : turnBarrier(state))], () =>
    E.right(
      step.type === 'paused'
        ? [
            retried(
              state,
              handoff,
              step.reason === 'quota' || step.reason === 'budget' ? step.reason : 'restart',
            ),
          ]
        : [],
    ),
  )
}

const resumeClosed = (state: TaskState, agent: Agent): Decision => {
  const conversation = conversationOf(state)
  if (!conversation) return begin(state, 'lead', agent, null)
  const entry = { role: conversation.role, agent }
  const same = conversation.agent.name === agent.name
  const notice = !same ? notices.takeover : state.queuedMessages.length > 0 ? null : notices.resume
  return given([unless(handoffBarrier(state))], () =>
    E.right([{ type: 'AgentChosen', ...entry }, continued(state, entry, notice)]),
  )
}

export const resume = (
  earlier: TaskState,
  { budget, takeover, recipient }: CommandOf<'Resume'>,
): Decision => {
  const [state, raised] = withBudget(earlier, budget)
  const facts = [...raised, { type: 'Resumed' } as const]
  const live = liveHandoffs(state)
  const stuck =
    live.findLast(({ step }) => step.type === 'paused') ??
    live.findLast(({ step }) => step.type !== 'running' && step.type !== 'asking')
  const run = state.workflow
  if (run && run.stage !== 'over') {
    const more = [...facts, { type: 'WorkflowResumed' } as const]
    if (stuck) return after(more, resumeOpen(state, stuck, takeover))
    if (takeover)
      return refuse(
        'unusable',
        `A workflow keeps its agents. Resume ${run.name} without agentName, or start it afresh.`,
      )
    return given([unless(run.requests.length > 0 ? handoffBarrier(state) : null)], () =>
      E.right(more),
    )
  }
  if (stuck) return after(facts, resumeOpen(state, stuck, takeover))
  const agent = takeover ? E.right(takeover) : recipient
  return E.isLeft(agent) ? agent : after(facts, resumeClosed(state, agent.right))
}
