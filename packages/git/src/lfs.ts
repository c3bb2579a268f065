import { commandError, type Git } from './command.js'

/** Sends a commit's LFS objects. LFS's own hook would do it, but that may be skipped or not installed. */
export const pushLfsObjects = async (git: Git, remote: string, commit: string): Promise<void> => {
  const isSetUp = await git.outputOrNull(['config', '--get-regexp', '^filter\\.lfs\\.'])
  const attributes = [
    'grep',
    '--quiet',
    '-e',
    'filter=lfs',
    commit,
    '--',
    ':(glob)**/.gitattributes',
  ]
  if (!isSetUp || (await git.outputOrNull(attributes)) === null) return
  const pushed = await git.run(['lfs', 'push', '--', remote, commit])
  const said = { ...pushed, stderr: pushed.stderr + pushed.stdout }
  if (pushed.code !== 0)
    throw commandError(`git could not push the LFS objects to ${remote}:`, said)
}
