// The prompts that led to a handoff.
import type { Why } from '@baton/shared'
import { paragraphs } from '../handoffs/prompts.js'
import { findHandoff } from '../handoffs/queries.js'
import type { HandoffsState } from '../handoffs/state.js'
import type { TaskEntry } from '../task-stream/facts.js'

export const callersOf = (task: HandoffsState, handoffIndex: number): Why['callers'] => {
  const caller = findHandoff(task, findHandoff(task, handoffIndex)?.record.parentIndex ?? null)
  if (!caller) return []
  const { agentName, model, input } = caller.record
  return [...callersOf(task, caller.index), { handoffIndex: caller.index, agentName, model, input }]
}

/** What the user had last asked for when an outermost handoff opened. Baton's own prompts do not count. */
export const userWordsFor = (
  { description }: HandoffsState,
  entries: readonly TaskEntry[],
  outermost: number,
): string => {
  let words = description
  const unsent = new Map<number, string>()
  for (const { seq, fact } of entries) {
    if (fact.type === 'MessageSent' && !fact.automatic) unsent.set(seq, fact.text)
    if (fact.type === 'MessageEdited') unsent.set(fact.messageSeq, fact.text)
    if (fact.type === 'MessagesWithdrawn' && !unsent.delete(fact.messageSeq ?? 0)) unsent.clear()
    if (fact.type === 'WorkflowStarted') words = fact.briefed ? description : fact.prompt
    if (fact.type !== 'HandoffOpened' || fact.parentIndex !== null) continue
    if (fact.briefed) words = description
    else if (fact.delivered > 0 && unsent.size > 0)
      words = paragraphs(...[...unsent.values()].slice(-fact.delivered))
    else if (
      fact.delivered === 0 &&
      fact.role !== 'step' &&
      (fact.typed || fact.inTerminal || fact.continues === null)
    )
      words = fact.news
    if (fact.delivered > 0) unsent.clear()
    if (fact.handoffIndex === outermost) break
  }
  return words
}
