// Every feature's facts as one union, and what can be said of any of them.
import type { HistoryEvent } from '@baton/shared'
import { clip } from '@baton/shared/internal'
import { attachmentFacts } from '../attachments/attachments.js'
import { budgetFacts } from '../budgets/budgets.js'
import { chatFacts } from '../chat/facts.js'
import { steeringFacts } from '../chat/steering.js'
import { turnQuestionFacts } from '../chat/turn-questions.js'
import { handoffFacts } from '../handoffs/facts.js'
import { handEditFacts } from '../handoffs/hand-edits.js'
import { nodeFacts } from '../handoffs/nodes.js'
import { modelFacts } from '../models/choice.js'
import { accessFacts } from '../permissions/access.js'
import { permissionFacts } from '../permissions/permissions.js'
import { planningFacts } from '../planning/planning.js'
import { reviewFacts } from '../review/facts.js'
import { rewindFacts } from '../rewind/facts.js'
import { factDecoder, type FactsOf, type Traits } from '../stream/facts.js'
import type { Entry } from '../stream/stream.js'
import { taskFacts } from '../tasks/facts.js'
import { terminalFacts } from '../terminal/terminal.js'
import { workflowFacts } from '../workflows/facts.js'
import { worktreeFacts } from '../worktrees/facts.js'
import { checkFacts } from '../checks/checks.js'
import { dependencyFacts } from '../dependencies/state.js'
import { landingFacts } from '../landing/facts.js'
import { bisectFacts } from '../bisect/state.js'
import { pullRequestFacts } from '../forge/facts.js'
import { issueFacts } from '../forge/issue.js'

/** The version of the stored facts and of exports. A new type of fact needs an unreleased version. */
export const FORMAT = 2

export const factTable = {
  ...taskFacts,
  ...attachmentFacts,
  ...worktreeFacts,
  ...budgetFacts,
  ...modelFacts,
  ...handoffFacts,
  ...handEditFacts,
  ...nodeFacts,
  ...planningFacts,
  ...accessFacts,
  ...permissionFacts,
  ...workflowFacts,
  ...reviewFacts,
  ...chatFacts,
  ...steeringFacts,
  ...turnQuestionFacts,
  ...rewindFacts,
  ...terminalFacts,
  ...checkFacts,
  ...landingFacts,
  ...dependencyFacts,
  ...bisectFacts,
  ...issueFacts,
  ...pullRequestFacts,
}

export type Fact = FactsOf<typeof factTable>
export const Fact = factDecoder(factTable)

export type TaskEntry = Entry<Fact>

// TypeScript cannot follow that the traits under a type take the fact of that type.
const traitsOf = ({ type }: Fact): Traits<Fact> => factTable[type].traits as Traits<Fact>

export const handoffIndexOf = (fact: Fact): number | null => traitsOf(fact).handoff?.(fact) ?? null

export const phaseIndexOf = (fact: Fact): number | null => traitsOf(fact).phase?.(fact) ?? null

export const isInternal = (fact: Fact): boolean => traitsOf(fact).internal ?? false

/** The commits of these kinds that the entries name, each once, oldest first. */
export const commitsIn = (
  entries: readonly TaskEntry[],
  ...kinds: readonly ('base' | 'commit' | 'snapshot')[]
): readonly string[] => [
  ...new Set(
    entries.flatMap(({ fact }) => kinds.flatMap((kind) => traitsOf(fact)[kind]?.(fact) ?? [])),
  ),
]

const VALUE_CHARS = 200

/** An entry's line in the history. It depends on no other entry, so the history can be read in pages. */
export const toHistoryEvent = ({ seq, at, fact }: TaskEntry): HistoryEvent | null => {
  const line = traitsOf(fact).history?.(fact)
  if (!line) return null
  const [eventType, values] = line
  const data = Object.entries(values).flatMap(([key, value]) =>
    value === null || value === false ? [] : [[key, clip(String(value), VALUE_CHARS)]],
  )
  return { seq, timestamp: at, eventType, data: Object.fromEntries(data) }
}
