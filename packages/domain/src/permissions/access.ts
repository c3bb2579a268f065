// Whether a task's agents ask before they act, run in a sandbox, or do neither.
import type { AccessFields } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { HandoffsState } from '../handoffs/state.js'
import { defineFact, type FactsOf } from '../stream/facts.js'
import type { Reducers } from '../stream/tables.js'
import type { TaskFact } from '../tasks/facts.js'

export const accessFacts = {
  UnattendedSet: defineFact(
    { unattended: t.boolean },
    { history: ({ unattended }) => ['unattended_set', { unattended: String(unattended) }] },
  ),

  SandboxSet: defineFact(
    { sandbox: t.boolean },
    { history: ({ sandbox }) => ['sandbox_set', { sandbox: String(sandbox) }] },
  ),
}

export type AccessFact = FactsOf<typeof accessFacts>

export interface AccessState extends HandoffsState, AccessFields {}

export const initialAccess = { unattended: false, sandbox: false }

export const accessReducers: Reducers<AccessState, AccessFact, TaskFact> = {
  UnattendedSet: (_, { unattended }) => ({ unattended }),
  SandboxSet: (_, { sandbox }) => ({ sandbox }),

  // An approval that came in a file from elsewhere does not count here. A sandbox stays.
  Imported: () => ({ unattended: false }),
  Forked: (_, { imported }) => (imported ? { unattended: false } : {}),
}

/** A field that is left out stays as it is. */
export const accessChanged = (
  task: AccessFields,
  { sandbox = task.sandbox, unattended = task.unattended }: Partial<AccessFields>,
): readonly AccessFact[] => [
  ...(unattended === task.unattended ? [] : [{ type: 'UnattendedSet', unattended } as const]),
  ...(sandbox === task.sandbox ? [] : [{ type: 'SandboxSet', sandbox } as const]),
]
