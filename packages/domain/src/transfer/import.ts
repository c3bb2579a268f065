import type { Agent } from '@baton/shared'
import { isSameAgent } from '../handoffs/queries.js'
import type { Fact, TaskEntry } from '../task-stream/facts.js'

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
