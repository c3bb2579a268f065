// Lets git work without storing anything in the repository.
import { appendFile, mkdir, mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Git } from './command.js'
import { gitPath } from './commits.js'

export const withScratchFolder = async <A>(use: (folder: string) => Promise<A>): Promise<A> => {
  const folder = await mkdtemp(join(tmpdir(), 'baton-git-'))
  return use(folder).finally(() => rm(folder, { recursive: true, force: true }))
}

/** Gives `use` a git whose new objects, those of LFS too, are thrown away at the end. It must move no ref. */
export const withScratchObjects = async <A>(
  git: Git,
  use: (git: Git) => Promise<A>,
): Promise<A> => {
  const objects = await gitPath(git, 'objects')
  return withScratchFolder(async (scratch) => {
    const own = join(scratch, 'objects')
    await mkdir(join(own, 'info'), { recursive: true })
    const env = { GIT_OBJECT_DIRECTORY: own }
    const looking = git.with({
      env,
      config: [`lfs.storage=${join(scratch, 'lfs')}`, 'core.compression=0'],
    })
    await borrowObjects(looking, objects)
    return use(looking)
  })
}

/** Lets a git from `withScratchObjects` read another repository's objects too. */
export const borrowObjects = ({ env }: Git, objects: string): Promise<void> =>
  appendFile(join(env.GIT_OBJECT_DIRECTORY ?? '', 'info', 'alternates'), `${objects}\n`)
