// Files that changed between turns. No handoff gets the credit, and the next agent is told.
import { CommitId, Count, list, plural } from '@baton/shared/internal'
import * as t from 'io-ts'
import { defineFact, type FactsOf } from '../stream/facts.js'
import type { Reducers } from '../stream/tables.js'
import { setSnapshot } from '../worktrees/state.js'
import { isEventStream } from './queries.js'
import type { Handoff, HandoffsState } from './state.js'

const FILES_NAMED = 30

export const handEditFacts = {
  /** `count` files differ between the snapshots `previous` and `snapshot`. `files` names the first few. */
  EditedByHand: defineFact(
    { previous: CommitId, snapshot: CommitId, files: list(t.string), count: Count },
    {
      snapshot: ({ snapshot }) => snapshot,
      history: ({ files, count }) => ['edited_by_hand', { files: files.join(', '), count }],
    },
  ),
}

export type HandEditFact = FactsOf<typeof handEditFacts>

export const handEditReducers: Reducers<HandoffsState, HandEditFact> = {
  EditedByHand: (task, { previous, snapshot, files, count }) => {
    const isUnderWay = ({ worktree, record }: Handoff): boolean =>
      worktree === null && record.snapshots.before !== null
    const edit = { from: previous, to: snapshot }
    const all = [...new Set([...task.untoldEdits.files, ...files])]
    const hasMore = task.untoldEdits.hasMore || count > files.length || all.length > FILES_NAMED
    return {
      ...setSnapshot(task, null, snapshot),
      untoldEdits: { files: all.slice(0, FILES_NAMED), hasMore },
      openHandoffs: task.openHandoffs.map((it) =>
        isUnderWay(it) ? { ...it, handEdits: [...it.handEdits, edit] } : it,
      ),
    }
  },
}

/** A command may parse its input, and one that begins a conversation has no earlier files in mind. */
const takesExactPrompt = ({ call, agent, transcript }: Handoff): boolean =>
  call !== null || isEventStream(agent) || (agent.provider === 'command' && !transcript?.rest)

/** What is put before the prompt of a turn that begins now. A workflow's prompts are sent as written. */
export const handEditNotice = ({ untoldEdits }: HandoffsState, handoff: Handoff): string => {
  const { files, hasMore } = untoldEdits
  if (files.length === 0 || handoff.worktree !== null || takesExactPrompt(handoff)) return ''
  const which = hasMore ? 'these files and others' : plural(files.length, 'file')
  const names = files.map((path) => `- ${path}`).join('\n')
  return `Since the last turn, the user has edited ${which} by hand. Read a file again before you change it, and keep those edits:\n${names}\n\n`
}
