// Snapshots as bytes, for a repository that does not have them.
import { git } from './git.js'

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

/** Rejects when the pack is damaged, or needs an object that the repository lacks. */
export const unpack = (repo: string, input: Uint8Array): Promise<unknown> =>
  git(repo, ['index-pack', '--stdin', '--strict'], {}, undefined, { input })
