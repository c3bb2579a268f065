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

const pack = (git: Git, commits: Commits, known: Commits, onOutput: OnOutput): Promise<unknown> => {
  // Snapshots are not one another's parents, so the known commits' trees are excluded by name.
  const excluded = known.flatMap((commit) => [`^${commit}`, `^${commit}^{tree}`])
  const flags = ['--quiet', '--revs', '--stdout', '--delta-base-offset']
  return git.output(['pack-objects', ...flags], {
    input: asLines([...commits, ...excluded]),
    onOutput,
  })
}

export const unpack = (git: Git, input: Uint8Array): Promise<unknown> =>
  git.output(input.length > LOOSE_BYTES ? ['index-pack', '--stdin'] : ['unpack-objects', '-q'], {
    input,
  })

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
export const createPack = inRepository(async (git, request: { commit: string; known: Commits }) => {
  const chunks: Buffer[] = []
  await pack(git, [request.commit], request.known, (chunk) => chunks.push(chunk))
  return Buffer.concat(chunks)
})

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
  if (commits.length > 0) await pack(git, commits, await filterExisting(git, set.bases), set.write)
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
