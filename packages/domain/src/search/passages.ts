// The texts of a task's record that search looks in.
import type { HitKind } from '@baton/shared/internal'
import type { Fact } from '../task-stream/facts.js'

export interface Passage {
  readonly kind: HitKind
  readonly handoffIndex: number | null
  readonly text: string
  /** Set on the passage that opens a handoff. */
  readonly agentName?: string
}

const passage = (
  kind: HitKind,
  handoffIndex: number | null,
  ...lines: readonly (string | null)[]
): Passage => ({
  kind,
  handoffIndex,
  text: lines.filter(Boolean).join('\n'),
})

/** A recap is left out of a prompt, since each message that it retells is a passage already. */
export const passagesOf = (fact: Fact): readonly Passage[] => {
  switch (fact.type) {
    case 'TaskCreated':
    case 'TaskDescribed':
      return [passage('description', null, fact.description)]
    case 'TaskRenamed':
      return [passage('description', null, fact.title)]
    case 'HandoffOpened':
      return [{ ...passage('prompt', fact.handoffIndex, fact.news), agentName: fact.agent.name }]
    case 'NodeStarted':
      return [{ ...passage('prompt', fact.handoffIndex, fact.input), agentName: fact.node.name }]
    case 'TurnQueued':
      // The results of a callee are that handoff's output.
      return fact.reason === 'handoff_result' && fact.delivered + fact.steered === 0
        ? []
        : [passage('prompt', fact.handoffIndex, fact.news)]
    case 'MessageSent':
      return fact.steers === null ? [] : [passage('prompt', fact.steers, fact.text)]
    case 'AnswersSubmitted':
      return [passage('prompt', fact.handoffIndex, fact.told)]
    case 'WorkflowStarted':
      return fact.briefed ? [] : [passage('prompt', null, fact.prompt)]
    case 'IntentRecorded': {
      const { intent, handoffIndex } = fact
      if (intent.type === 'ask') return [passage('output', handoffIndex, ...intent.questions)]
      if (intent.type === 'plan')
        return [passage('output', handoffIndex, intent.plan.summary, ...intent.plan.steps)]
      return intent.type === 'report'
        ? [passage('output', handoffIndex, intent.report.summary, intent.report.blockedReason)]
        : []
    }
    case 'NodeStopped':
      return [passage('output', fact.handoffIndex, fact.output)]
    case 'TurnEnded': {
      const { files = [], morePaths = [] } = fact.changed ?? {}
      const paths = [...files.map(({ path }) => path), ...morePaths]
      return [
        passage('output', fact.handoffIndex, fact.output),
        passage('path', fact.handoffIndex, ...paths),
      ]
    }
    case 'EditedByHand':
      return [passage('path', null, ...fact.files)]
    case 'CheckStarted':
      return [passage('command', null, fact.command)]
    case 'MergeEnded':
      return fact.error === null ? [passage('commit', null, fact.commit)] : []
    case 'Pushed':
      return [passage('commit', null, fact.commit, fact.pullRequest)]
    default:
      return []
  }
}
