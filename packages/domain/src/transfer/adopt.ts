// Makes the log of a task from a conversation that began in a program's own terminal.
import type { Agent } from '@baton/shared'
import * as E from 'fp-ts/lib/Either.js'
import { limitOnSize } from '../budgets/budgets.js'
import { refuse, type Refusal } from '../stream/refusal.js'
import { toEntries } from '../stream/stream.js'
import { evolve, foldTask, type TaskState } from '../task-stream/evolve.js'
import type { Fact, TaskEntry } from '../task-stream/facts.js'
import { withConsequences } from '../task-stream/task-stream.js'
import { visitRecorded, waitingAfterTerminal, type TerminalExchange } from '../terminal/terminal.js'

interface Adoption {
  /** The facts that create the task and its worktree. */
  readonly beginning: readonly Fact[]
  readonly agent: Agent
  readonly session: string
  readonly exchanges: readonly TerminalExchange[]
}

/** Each exchange becomes a handoff of its own. */
export const adoptedEntries = (
  { beginning, agent, session, exchanges }: Adoption,
  now: string,
): E.Either<Refusal, readonly TaskEntry[]> => {
  const first: readonly Fact[] = [...beginning, { type: 'AgentChosen', role: 'lead', agent }]
  const entries = [...toEntries(0, first, now)]
  const created = foldTask(entries)
  if (!created || exchanges.length === 0)
    return refuse('unusable', `The conversation "${session}" has no message to adopt.`)
  let task: TaskState = created
  for (const exchange of exchanges) {
    const facts = visitRecorded(task, { agent, session, exchanges: [exchange], files: null })
    const added: readonly TaskEntry[] = toEntries(task.seq, facts, now)
    entries.push(...added)
    task = added.reduce(evolve, task)
    const tooLarge = limitOnSize(task)
    if (tooLarge) return refuse('too_large', `The conversation is too long to adopt. ${tooLarge}`)
  }
  const adopted = { type: 'Adopted', provider: agent.provider, session } as const
  const last = withConsequences(task, [adopted, waitingAfterTerminal(agent)], now)
  return E.right([...entries, ...toEntries(task.seq, last, now)])
}
