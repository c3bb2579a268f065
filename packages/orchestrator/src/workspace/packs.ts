// Snapshots as bytes, for a repository that does not have them.
import { git } from './git.js'
import { keep } from './snapshot.js'

/** Those of the commits that the repository has. */
export const present = async (
  repo: string,
  commits: readonly string[],
): Promise<readonly string[]> => {
  const input = commits.map((commit) => `${commit}\n`).join('')
  const lines = await git(repo, ['cat-file', '--batch-check'], {}, undefined, { input })
  return [...lines.matchAll(/^(\w+) commit /gm)].map(([, commit = '']) => commit)
}

/** What `commits` need, less what a holder of `known` has. Snapshots are not one another's parents, so trees count. */
export const packOf = async (
  repo: string,
  commits: readonly string[],
  known: readonly string[],
): Promise<Buffer> => {
  const chunks: Buffer[] = []
  const input = `${[...commits, ...known.flatMap((commit) => [`^${commit}`, `^${commit}^{tree}`])].join('\n')}\n`
  await git(
    repo,
    ['pack-objects', '--quiet', '--revs', '--stdout', '--delta-base-offset'],
    {},
    undefined,
    {
      input,
      onOutput: (chunk) => chunks.push(chunk),
    },
  )
  return Buffer.concat(chunks)
}

/** Up to this size a pack becomes loose objects, since git slows down with many small packs. */
const LOOSE_BYTES = 256 * 1024

/** Rejects when the pack is damaged. */
export const unpack = (repo: string, input: Uint8Array): Promise<unknown> =>
  git(
    repo,
    input.length > LOOSE_BYTES ? ['index-pack', '--stdin'] : ['unpack-objects', '-q'],
    {},
    undefined,
    { input },
  )

/** Rejects unless the repository has every object that the commits need. */
export const checkWhole = (repo: string, commits: readonly string[]): Promise<unknown> =>
  git(
    repo,
    ['rev-list', '--objects', '--quiet', '--stdin', '--not', '--glob=refs/*'],
    {},
    undefined,
    {
      input: commits.map((commit) => `${commit}\n`).join(''),
    },
  )

/** Adds a pack, and keeps the commit that it was made for. */
export const receive = async (
  repo: string,
  name: string,
  commit: string,
  pack: Uint8Array,
): Promise<void> => {
  await unpack(repo, pack)
  await checkWhole(repo, [commit])
  await keep(repo, name, commit)
}
