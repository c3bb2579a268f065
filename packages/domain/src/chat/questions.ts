// The questions of agents and workflows that wait for the user.
import type { Status } from '@baton/shared'
import type { OpenQuestion } from '@baton/shared/internal'
import { liveHandoffs, openQuestion } from '../handoffs/queries.js'
import { liveRun, type WorkflowsState } from '../workflows/state.js'

type Asked = OpenQuestion & { readonly seq: number }

/** Oldest first. */
export const openQuestions = (task: WorkflowsState): readonly OpenQuestion[] => {
  const run = liveRun(task)
  const ofAgents = liveHandoffs(task).flatMap((handoff): readonly Asked[] => {
    const asked = openQuestion(handoff)
    return asked ? [{ ...asked, agentName: handoff.agent.name, seq: handoff.askedSeq }] : []
  })
  const ofRun = run?.questions.map((asked): Asked => ({ ...asked, agentName: run.name })) ?? []
  return [...ofAgents, ...ofRun]
    .sort((a, b) => a.seq - b.seq)
    .map(({ questionId, agentName, questions, options }) => {
      return { questionId, agentName, questions, options }
    })
}

/** The status shows the oldest question, so a new one never takes the place of one that is being read. */
export const questionWait = (task: WorkflowsState): Status | null => {
  const [oldest] = openQuestions(task)
  if (!oldest) return null
  const { questionId, questions, agentName } = oldest
  return { type: 'awaiting_input', questionId, questions, agentName }
}
