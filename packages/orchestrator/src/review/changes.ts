import { existsSync } from 'node:fs'
import type { Diff } from '@baton/shared'
import { findHandoff, latestSnapshot, type TaskState } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { refuse } from '../core/command.js'
import type { Outcome } from '../runtime/outcome.js'
import { diffOf } from '../workspace/diff.js'
import { present } from '../workspace/packs.js'
import { isCurrent, siteOf } from '../workspace/site.js'
import { currentTree } from '../workspace/snapshot.js'

interface Asked {
  readonly handoffIndex?: number
  readonly path?: string
  readonly patches?: boolean
}

/** What a task or a handoff has changed. Until that has ended, it is read from the folder. */
export const changesOf = async (state: TaskState, asked: Asked): Promise<Outcome<Diff>> => {
  const { repo, files } = state
  const handoff = asked.handoffIndex === undefined ? null : findHandoff(state, asked.handoffIndex)
  if (asked.handoffIndex !== undefined && !handoff)
    return refuse('not_found', `The task has no handoffIndex ${asked.handoffIndex}.`)
  const side = handoff?.side ?? null
  const from = handoff ? handoff.record.snapshots.before : files.base?.commit
  if (!from) return E.right({ files: [] })
  const recorded = handoff?.record.snapshots.after ?? latestSnapshot(files, side) ?? from
  if (!existsSync(repo) || (await present(repo, [from, recorded])).length < 2)
    return refuse(
      'conflict',
      `${repo} does not have this task's commits, so its changes cannot be shown.`,
    )
  const site = handoff?.record.outcome ? null : siteOf(state, side)
  // A file that goes while git reads it fails the reading, and the next look will do better.
  const to = site && isCurrent(site) ? await currentTree(site.path).catch(() => recorded) : recorded
  return E.right({ files: await diffOf(repo, from, to, asked) })
}
