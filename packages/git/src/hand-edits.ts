// Leaves out of a diff what someone else changed in between. It runs with scratch objects.
import { join } from 'node:path'
import { rawChanges, setEntries, type Change, type Entry } from './changes.js'
import type { Git } from './command.js'
import { withBaseChanges } from './look.js'
import { withScratchFolder } from './scratch.js'
import { commitForMerging, mergeTrees } from './three-way.js'
import type { WorkSource } from './work.js'

/** The snapshots before and after an edit. */
export type HandEdit = Readonly<Record<'from' | 'to', string>>

/** New versions of some of the files of the tree or commit `from`. */
interface Patch {
  readonly from: string
  readonly changes: readonly Change[]
}

const treeWith = (git: Git, tree: string, entries: readonly Entry[]): Promise<string> =>
  withScratchFolder(async (scratch) => {
    const env = { GIT_INDEX_FILE: join(scratch, 'index') }
    const aside = git.with({ env, config: ['core.splitIndex=false', 'core.sparseCheckout=false'] })
    await aside.output(['read-tree', tree])
    await setEntries(aside, entries)
    return aside.output(['write-tree'])
  })

/** Merges a patch into a tree, less the files that would conflict. Those are `rejected`. */
const applyPatch = async (
  git: Git,
  tree: string,
  { from, changes }: Patch,
): Promise<{ readonly tree: string; readonly rejected: readonly Change[] }> => {
  const base = await commitForMerging(git, `${from}^{tree}`, [])
  let taken = changes
  while (taken.length > 0) {
    const merged = await mergeTrees(git, [base], tree, await treeWith(git, from, taken))
    if (merged.conflicts.length === 0) {
      const applied = new Set(taken)
      return { tree: merged.tree, rejected: changes.filter((it) => !applied.has(it)) }
    }
    const rest = taken.filter(({ path }) => !merged.conflicts.includes(path))
    // After a rename, a conflict can be at a path that the patch does not have.
    taken = rest.length < taken.length ? rest : []
  }
  return { tree, rejected: changes }
}

const reversed = ({ path, old, ...version }: Change): Change => ({ path, ...old, old: version })

/**
 * Takes each edit out of the later side. A file in which later work is in the way gets the edit on
 * the earlier side instead. If earlier work is in the way there too, the file's whole change shows.
 */
export const withoutEdits = async (
  git: Git,
  work: WorkSource,
  sides: readonly [string, string],
  edits: readonly HandEdit[],
): Promise<readonly [string, string]> => {
  let [before, after] = sides
  const remaining: Patch[] = []
  for (const edit of edits.toReversed()) {
    const from = await withBaseChanges(git, work, edit.from, edit.to)
    const changes = await rawChanges(git, 'diff-tree', edit.to, from)
    const { tree, rejected } = await applyPatch(git, after, { from: edit.to, changes })
    after = tree
    if (rejected.length > 0) remaining.unshift({ from, changes: rejected.map(reversed) })
  }
  for (const patch of remaining) before = (await applyPatch(git, before, patch)).tree
  return [before, after]
}
