// Finds the damage in an export, before any of it is stored.
import type { TaskExport } from '@baton/shared'
import {
  CommitId,
  decode,
  evolve,
  EXPORT_FORMAT,
  Fact,
  initialState,
  openHandoff,
  toHistoryEvent,
  toTask,
} from '@baton/shared/internal'
import type { Entry, TaskState } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'

const faultOfFact = (state: TaskState, fact: Fact): string | null => {
  if (fact.type === 'TaskCreated') return 'creates the task a second time'
  if (fact.type === 'WorktreeCreated' && !CommitId.is(fact.base.commit))
    return 'has a base that is no commit'
  if (fact.type === 'HandoffOpened' || fact.type === 'NodeStarted')
    return fact.handoffIndex === state.handoffCount && (fact.parentIndex ?? -1) < fact.handoffIndex
      ? null
      : `opens handoff ${fact.handoffIndex} out of order`
  const index =
    'handoffIndex' in fact && fact.type !== 'PlanSet' && fact.type !== 'NodeStopped'
      ? fact.handoffIndex
      : null
  return index === null || openHandoff(state, index)
    ? null
    : `is about handoff ${index}, which is not open there`
}

/** Only what every version folds alike is compared, so that an old export still opens. */
const disagreement = (
  file: TaskExport,
  state: TaskState,
  entries: readonly Entry[],
): string | null => {
  const { task, history, activity, activityCount } = file
  if (task.seq !== state.seq) return `facts ends at ${state.seq}, but task.seq is ${task.seq}`
  if (activity.length !== activityCount)
    return `activity holds ${activity.length} events, but activityCount is ${activityCount}`
  if (task.description !== state.description)
    return 'task.description differs from what the facts say'
  const chain = toTask(state).agentChain
  for (let at = 0; at < Math.max(chain.length, task.agentChain.length); at++)
    for (const field of ['agentName', 'instructions', 'input', 'output'] as const)
      if (chain[at]?.[field] !== task.agentChain[at]?.[field])
        return `task.agentChain[${at}].${field} differs from what the facts say`
  const stray = history.findIndex(({ seq, eventType, timestamp }) => {
    const entry = entries[seq - 1]
    return !entry || entry.at !== timestamp || toHistoryEvent(entry)?.eventType !== eventType
  })
  if (stray >= 0) return `history[${stray}] differs from what the facts say`
  const lost = state.attachments.find(
    ({ filename, size }) =>
      !file.attachments.some(
        (it) => it.filename === filename && it.base64.length === Math.ceil(size / 3) * 4,
      ),
  )
  return lost ? `attachments lacks the whole of "${lost.filename}"` : null
}

/** The export's facts, or the place of its first fault. */
export const checkedEntries = (file: TaskExport): E.Either<string, readonly Entry[]> => {
  if (file.format > EXPORT_FORMAT)
    return E.left(`a newer Baton wrote it (format ${file.format}). Upgrade Baton`)
  const entries: Entry[] = []
  let state: TaskState | null = null
  for (const [at, { fact: raw, ...place }] of file.facts.entries()) {
    const fact = decode(Fact, raw, 'it')
    if (E.isLeft(fact)) return E.left(`in facts[${at}].fact, ${fact.left}`)
    if (place.seq !== at + 1) return E.left(`facts[${at}].seq must be ${at + 1}, not ${place.seq}`)
    const entry = { ...place, fact: fact.right }
    const fault = state && faultOfFact(state, entry.fact)
    if (fault) return E.left(`facts[${at}] ${fault}`)
    if (state) state = evolve(state, entry)
    else if (entry.fact.type === 'TaskCreated') state = initialState({ ...entry, fact: entry.fact })
    else break
    entries.push(entry)
  }
  const fault = state ? disagreement(file, state, entries) : 'facts[0] must create the task'
  return fault ? E.left(fault) : E.right(entries)
}
