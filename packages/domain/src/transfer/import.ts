// Checks an export, and makes the log of the task that is imported from it.
import { decode, type Agent, type TaskExport } from '@baton/shared'
import { CommitId, limits, mebibytes, plural } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { attachmentPath, isPlainFilename } from '../attachments/attachments.js'
import { findOpenHandoff, isSameAgent } from '../handoffs/queries.js'
import { evolveFromStart, type TaskState } from '../task-stream/evolve.js'
import { Fact, FORMAT, handoffIndexOf, toHistoryEvent } from '../task-stream/facts.js'
import type { TaskEntry } from '../task-stream/facts.js'
import { toTask } from '../task-stream/views.js'

/** The most that a store's column holds. */
const MAX_INDEX = 2 ** 31 - 1
const TOO_LARGE = `its prompts and outputs are over the limit of ${mebibytes(limits.importBytes)}`

/** What is wrong with a fact at this place in the log, or null. */
const damageInFact = (task: TaskState, fact: Fact): string | null => {
  switch (fact.type) {
    case 'TaskCreated':
      return 'creates the task a second time'
    case 'BasePinned':
    case 'WorktreeCreated':
      return CommitId.is(fact.base.commit) ? null : 'has a base that is no commit'
    case 'AttachmentAdded': {
      const { filename, path } = fact.attachment
      const isPlain = E.isRight(isPlainFilename(filename)) && path === attachmentPath(filename)
      return isPlain ? null : 'has an attachment whose name is not a plain one'
    }
    case 'HandoffOpened':
    case 'NodeStarted':
      return fact.handoffIndex === task.handoffCount && (fact.parentIndex ?? -1) < fact.handoffIndex
        ? null
        : `opens handoff ${fact.handoffIndex} out of order`
    case 'NodeStopped':
      return null
    default: {
      const index = handoffIndexOf(fact)
      return index === null || findOpenHandoff(task, index)
        ? null
        : `is about handoff ${index}, which is not open there`
    }
  }
}

/** Compares only what every version derives alike, so that an old export still opens. */
const disagreement = (
  file: TaskExport,
  task: TaskState,
  entries: readonly TaskEntry[],
): string | null => {
  const { task: stated, history, activity, activityCount } = file
  if (stated.seq !== task.seq) return `facts ends at ${task.seq}, but task.seq is ${stated.seq}`
  if (activity.length !== activityCount)
    return `activity holds ${plural(activity.length, 'event')}, but activityCount is ${activityCount}`
  const misplaced = activity.findIndex(
    (it) => Math.max(it.handoffIndex ?? 0, it.phaseIndex ?? 0) > MAX_INDEX,
  )
  if (misplaced >= 0) return `activity[${misplaced}] is of a handoff or phase that no task has`
  if (stated.description !== task.description)
    return 'task.description differs from what the facts say'
  const chain = toTask(task).agentChain
  for (let index = 0; index < Math.max(chain.length, stated.agentChain.length); index++)
    for (const field of ['agentName', 'instructions', 'input', 'output'] as const)
      if (chain[index]?.[field] !== stated.agentChain[index]?.[field])
        return `task.agentChain[${index}].${field} differs from what the facts say`
  const stray = history.findIndex(({ seq, eventType, timestamp }) => {
    const entry = entries[seq - 1]
    return !entry || entry.at !== timestamp || toHistoryEvent(entry)?.eventType !== eventType
  })
  if (stray >= 0) return `history[${stray}] differs from what the facts say`
  const lost = task.attachments.find(
    ({ filename, size }) =>
      !file.attachments.some(
        (it) => it.filename === filename && it.base64.length === Math.ceil(size / 3) * 4,
      ),
  )
  return lost ? `attachments lacks the whole of "${lost.filename}"` : null
}

/** The export's entries, or the place of its first fault. */
export const checkExport = (file: TaskExport): E.Either<string, readonly TaskEntry[]> => {
  if (file.format > FORMAT)
    return E.left(`a newer Baton wrote it (format ${file.format}). Upgrade Baton`)
  const entries: TaskEntry[] = []
  let task: TaskState | null = null
  for (const [index, { fact: raw, seq, at }] of file.facts.entries()) {
    const fact = decode(Fact, raw, 'it')
    if (E.isLeft(fact)) return E.left(`in facts[${index}].fact, ${fact.left}`)
    if (seq !== index + 1) return E.left(`facts[${index}].seq must be ${index + 1}, not ${seq}`)
    const damage = task && damageInFact(task, fact.right)
    if (damage) return E.left(`facts[${index}] ${damage}`)
    const entry = { seq, at, fact: fact.right }
    task = evolveFromStart(task, entry)
    if (!task) break
    // Recaps quote earlier messages, so a small file could unfold into prompts of any size.
    if (task.recordedBytes > limits.importBytes) return E.left(TOO_LARGE)
    entries.push(entry)
  }
  const damage = task ? disagreement(file, task, entries) : 'facts[0] must create the task'
  return damage ? E.left(damage) : E.right(entries)
}

/** What an agent may run comes from the local agent of that name, and never from the file. */
const withLocalPowers = (localAgents: readonly Agent[], agent: Agent): Agent => {
  const local = localAgents.find((it) => isSameAgent(it, agent))
  const { command = null, tools = null, disallowedTools = null, trusted = false } = local ?? {}
  return { ...agent, command, tools, disallowedTools, trusted }
}

const mapAgents = (fact: Fact, change: (agent: Agent) => Agent): Fact => {
  switch (fact.type) {
    case 'AgentChosen':
    case 'HandoffOpened':
    case 'AgentRequested':
      return { ...fact, agent: change(fact.agent) }
    case 'IntentRecorded':
      return fact.intent.type === 'handoff'
        ? { ...fact, intent: { ...fact.intent, agent: change(fact.intent.agent) } }
        : fact
    case 'TurnEnded':
      return fact.ending.type === 'quota' && fact.ending.fallback
        ? { ...fact, ending: { ...fact.ending, fallback: change(fact.ending.fallback) } }
        : fact
    default:
      // A new fact with an `agent` does not compile until it is listed above.
      return fact satisfies Exclude<Fact, { agent: Agent }>
  }
}

interface Destination {
  /** A new one, so that the task shares no branch or ref with its original. */
  readonly id: string
  readonly repo: string
  readonly agents: readonly Agent[]
}

/** The log of an imported task, from the entries of an export that `checkExport` has accepted. */
export const importedEntries = (
  exported: readonly TaskEntry[],
  { id, repo, agents }: Destination,
  now: string,
): readonly TaskEntry[] => [
  ...exported.map(({ fact, ...place }) => ({
    ...place,
    fact:
      fact.type === 'TaskCreated'
        ? { ...fact, id, repo }
        : mapAgents(fact, (agent) => withLocalPowers(agents, agent)),
  })),
  { seq: exported.length + 1, at: now, fact: { type: 'Imported' } },
]
