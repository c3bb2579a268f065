// A folder in which commands run on one commit after another. What its setup has left there stays,
// and all else that is not in the commit goes before each run.
import { createHash } from 'node:crypto'
import { rm, writeFile } from 'node:fs/promises'
import { basename, dirname } from 'node:path'
import { toEntry } from './changes.js'
import { gitIn, withGit } from './command.js'
import { treeOf } from './commits.js'
import { attempt, type GitTask } from './error.js'
import { linkFolder, removeFolder } from './link.js'
import { findSandboxFolder } from './sandbox-folder.js'
import { copiesFingerprint } from './setup.js'
import { updateSubmodules } from './submodules.js'
import { gitInWorktree, inGitDir, isLinked, readOrEmpty, type Worktree } from './worktree.js'

/** The fingerprint of the setup that has run here, and then each path that it left. NUL ends each. */
const SETUP_NOTE = 'baton-setup'

/** The files by which package managers know what to install. */
const MANIFEST =
  /^(.*[.-]lock(b|file|\.json|\.ya?ml)?|package\.json|pnpm-workspace\.yaml|npm-shrinkwrap\.json|\.npmrc|\.yarnrc.*|deno\.jsonc?|requirements.*\.(txt|in)|pyproject\.toml|setup\.(py|cfg)|Pipfile|environment\.ya?ml|Cargo\.toml|go\.(mod|sum|work)|Gemfile|.*\.gemspec|composer\.json|pom\.xml|.*\.gradle(\.kts)?|.*\.[cf]sproj|mix\.exs|pubspec\.yaml|Package\.(swift|resolved)|Makefile|\.tool-versions|\.nvmrc|.*\.patch)$/

export interface SetupInputs {
  readonly commit: string
  /** The setup command's text, and the patterns of the files that are copied for it. */
  readonly setup: string
  readonly copy: readonly string[]
  /** Other files and folders that it reads. */
  readonly paths: readonly string[]
}

/**
 * Changes when the setup has to run again: with its command, a copied file, a manifest or lock file
 * of a package manager, or a file or folder that the command or `paths` names.
 */
export const setupFingerprint = (
  repo: string,
  inputs: SetupInputs,
  signal: AbortSignal,
): GitTask<string> =>
  withGit(repo, signal, async (git) => {
    const { commit, setup, copy, paths } = inputs
    const hash = createHash('sha256').update(JSON.stringify([setup, copy]))
    const words = new Set(
      [...setup.split(/[\s"'=;&|<>()]+/), ...paths].map((word) => word.replace(/^\.\/|\/$/g, '')),
    )
    const readsAll = paths.some((path) => ['.', './'].includes(path))
    if (setup && readsAll) hash.update(await treeOf(git, commit))
    const entries = setup ? await git.list(['ls-tree', '-r', '-t', '-z', commit]) : []
    for (const { path, id } of entries.map(toEntry))
      if (words.has(path) || MANIFEST.test(basename(path))) hash.update(`${path}\0${id}`)
    return hash.update(await copiesFingerprint(repo, copy)).digest('hex')
  })

/** Spells a path so that an ignore rule matches it and nothing else. */
const asPattern = (path: string): string => `/${path.replace(/[\\*?[\] ]/g, '\\$&')}`

const reset = async (
  folder: Worktree,
  fingerprint: string,
  signal: AbortSignal,
): Promise<boolean> => {
  const { repo, path, base: commit } = folder
  await linkFolder(folder, signal)
  // A new worktree is as sparse as the user's checkout.
  await rm(inGitDir(path, 'info/sparse-checkout'), { force: true })
  const git = gitInWorktree(path, signal)
  const [noted, ...left] = readOrEmpty(inGitDir(path, SETUP_NOTE)).split('\0').filter(Boolean)
  const kept = noted === fingerprint ? left : []
  if (noted !== fingerprint) await writeFile(inGitDir(path, SETUP_NOTE), '')
  await git.output(['update-ref', '--no-deref', 'HEAD', commit])
  await git.output(['reset', '--quiet', '--hard'])
  await git.output(['clean', '-ffdxq', ...kept.map((it) => `--exclude=${asPattern(it)}`)])
  await updateSubmodules(gitIn(repo, signal), git, { base: commit, commit })
  return noted === fingerprint
}

/** Gives the folder exactly the files of its `base`. True if it has had the setup with this fingerprint. */
export const resetRunFolder = (
  folder: Worktree,
  fingerprint: string,
  signal: AbortSignal,
): GitTask<boolean> =>
  withGit(folder.repo, signal, () =>
    // A command that was killed there may have left a lock file, or worse.
    reset(folder, fingerprint, signal).catch(async () => {
      await removeFolder(folder, signal)
      return reset(folder, fingerprint, signal)
    }),
  )

/** Notes what the setup has left, and undoes any change that it made to the commit's own files. */
export const noteSetup = (
  folder: Worktree,
  fingerprint: string,
  signal: AbortSignal,
): GitTask<void> =>
  attempt(signal, async () => {
    const git = gitInWorktree(folder.path, signal)
    await git.output(['update-ref', '--no-deref', 'HEAD', folder.base])
    await git.output(['reset', '--quiet', '--hard'])
    const left = await git.list(['ls-files', '-z', '--others', '--directory'])
    await writeFile(inGitDir(folder.path, SETUP_NOTE), [fingerprint, ...left].join('\0'))
  })

/** It finds the repository by itself, and removes the folder even if that is gone. */
export const removeRunFolder = (path: string, signal: AbortSignal): GitTask<void> =>
  attempt(signal, async () => {
    const linkedTo = isLinked(path) ? dirname(dirname(dirname(inGitDir(path, SETUP_NOTE)))) : path
    await removeFolder({ repo: findSandboxFolder(path)?.gitFolder ?? linkedTo, path }, signal)
  })

export const readTree = (repo: string, commit: string, signal: AbortSignal): GitTask<string> =>
  withGit(repo, signal, (git) => treeOf(git, commit))
