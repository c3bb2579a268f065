// Keeps the files that a diff was made of, where no snapshot has them, so that a later diff can begin there.
// Each tree has a folder of the objects that its repository lacks. The oldest make room for new ones.
import { existsSync } from 'node:fs'
import { cp, mkdir, mkdtemp, readdir, rename, rm, stat, utimes } from 'node:fs/promises'
import { basename, join } from 'node:path'
import type { Git } from './command.js'
import { Refusal } from './error.js'
import { borrowObjects } from './scratch.js'

const TREES_KEPT = 200
const TREE_BYTES = 8 * 1024 * 1024

const sizeOf = async (folder: string): Promise<number> => {
  const names = await readdir(folder, { recursive: true })
  const entries = await Promise.all(names.map((name) => stat(join(folder, name))))
  return entries.reduce((sum, entry) => sum + (entry.isFile() ? entry.size : 0), 0)
}

const removeOldest = async (folder: string): Promise<void> => {
  const paths = (await readdir(folder)).map((name) => join(folder, name))
  if (paths.length <= TREES_KEPT) return
  const dated = await Promise.all(paths.map(async (path) => ({ path, ...(await stat(path)) })))
  for (const { path } of dated.sort((a, b) => b.mtimeMs - a.mtimeMs).slice(TREES_KEPT))
    await rm(path, { recursive: true, force: true })
}

/** `git` comes from `withScratchObjects`, and has just made `tree`. */
export const keepSeenTree = async ({ env }: Git, folder: string, tree: string): Promise<void> => {
  const [objects, kept] = [env.GIT_OBJECT_DIRECTORY ?? '', join(folder, tree)]
  if (existsSync(kept)) return utimes(kept, new Date(), new Date())
  const isNew = existsSync(join(objects, tree.slice(0, 2), tree.slice(2)))
  if (!isNew || (await sizeOf(objects)) > TREE_BYTES) return
  await mkdir(folder, { recursive: true, mode: 0o700 })
  const draft = await mkdtemp(`${kept}-`)
  await cp(objects, draft, { recursive: true, filter: (path) => basename(path) !== 'info' })
    .then(() => rename(draft, kept))
    .finally(() => rm(draft, { recursive: true, force: true }))
  await removeOldest(folder)
}

export const NO_TREE = 'no_tree'

/** Lets a git from `withScratchObjects` read the tree, which is a full id. Refuses if it is gone. */
export const recallTree = async (
  git: Git,
  folder: string | undefined,
  tree: string,
): Promise<void> => {
  if (folder && existsSync(join(folder, tree))) await borrowObjects(git, join(folder, tree))
  if (!(await git.outputOrNull(['rev-parse', '--verify', '--quiet', `${tree}^{tree}`])))
    throw new Refusal(
      NO_TREE,
      `git no longer has the files ${tree}, so what has changed since then cannot be shown. Look at all the changes instead.`,
    )
}
