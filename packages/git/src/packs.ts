// Commits as bytes, for a repository that does not have them.
import { existsSync } from 'node:fs'
import { inRepository, type Git } from './command.js'
import { pinCommit } from './commits.js'

/** Up to this size a pack becomes loose objects, since git slows down with many small packs. */
const LOOSE_BYTES = 256 * 1024

type Commits = readonly string[]

const asLines = (items: Commits): string => items.map((item) => `${item}\n`).join('')

export const filterExisting = async (git: Git, commits: Commits): Promise<Commits> => {
  if (commits.length === 0 || !existsSync(git.cwd)) return []
  const found = await git.output(['cat-file', '--batch-check'], { input: asLines(commits) })
  return found.match(/^\w+(?= commit )/gm) ?? []
}

type OnOutput = (chunk: Buffer) => void

/** Snapshots are not one another's parents, so the known commits' trees are excluded by name. */
const without = (known: Commits): Commits =>
  known.flatMap((commit) => [`^${commit}`, `^${commit}^{tree}`])

const pack = (
  git: Git,
  revisions: Commits,
  onOutput: OnOutput,
  flags: readonly string[] = [],
): Promise<unknown> =>
  git.output(['pack-objects', '--quiet', '--revs', '--stdout', '--delta-base-offset', ...flags], {
    input: asLines(revisions),
    onOutput,
  })

export const packOf = async (git: Git, revisions: Commits, ...flags: string[]): Promise<Buffer> => {
  const chunks: Buffer[] = []
  await pack(git, revisions, (chunk) => chunks.push(chunk), flags)
  return Buffer.concat(chunks)
}

export const unpack = (git: Git, input: Uint8Array, ...flags: string[]): Promise<unknown> => {
  const command = input.length > LOOSE_BYTES ? ['index-pack', '--stdin'] : ['unpack-objects', '-q']
  return git.output([...command, ...flags], { input })
}

/** Rejects, with none pinned, unless the repository has every object that the commits need. */
export const verifyAndPin = async (git: Git, name: string, commits: Commits): Promise<void> => {
  await git.output(['rev-list', '--objects', '--quiet', '--stdin', '--not', '--glob=refs/*'], {
    input: asLines(commits),
  })
  for (const commit of commits) await pinCommit(git, name, commit)
}

/** Those of the commits that the repository has. A repository whose folder is missing has none. */
export const existingCommits = inRepository(filterExisting)

/** Whether the commit has no files, as the base that `planWorktree` makes in an empty repository. */
export const isEmptyCommit = inRepository(
  async (git, commit: string) => (await git.outputOrNull(['ls-tree', commit])) === '',
)

/** The objects that `commit` needs, less what a holder of `known` has. The repository must have all of `known`. */
export const createPack = inRepository((git, request: { commit: string; known: Commits }) =>
  packOf(git, [request.commit, ...without(request.known)]),
)

interface IncomingPack {
  readonly pack: Uint8Array
  readonly commit: string
  readonly refFolder: string
  readonly label: string
}

/** Adds a pack, and pins its commit as `refs/baton/<refFolder>/<label>-<id>`. Fails if objects are damaged or missing. */
export const receivePack = inRepository(async (git, incoming: IncomingPack) => {
  await unpack(git, incoming.pack)
  await verifyAndPin(git, `${incoming.refFolder}/${incoming.label}`, [incoming.commit])
})

/** Snapshots, and the commits of the repository's own history that they build on. */
export interface SnapshotSet {
  readonly snapshots: Commits
  readonly bases: Commits
}

/** Writes one pack of those snapshots that the repository has, without their bases. False if it has none. */
export const exportSnapshots = inRepository(async (git, set: SnapshotSet & { write: OnOutput }) => {
  const commits = await filterExisting(git, set.snapshots)
  if (commits.length > 0)
    await pack(git, [...commits, ...without(await filterExisting(git, set.bases))], set.write)
  return commits.length > 0
})

type IncomingSnapshots = SnapshotSet & Pick<IncomingPack, 'pack' | 'refFolder'>

/** Adds a pack from `exportSnapshots`, and pins the snapshots. Does nothing in a repository that lacks a base. */
export const importSnapshots = inRepository(async (git, incoming: IncomingSnapshots) => {
  const { snapshots, bases, refFolder } = incoming
  if ((await filterExisting(git, bases)).length < bases.length) return
  await unpack(git, incoming.pack)
  await verifyAndPin(git, `${refFolder}/imported`, await filterExisting(git, snapshots))
})
