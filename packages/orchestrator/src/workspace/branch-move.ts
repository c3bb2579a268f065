// Moving one of the user's branches, and the checkout that has it, without harm to their work.
import { existsSync, lstatSync, readFileSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { messageOf, type FactOf } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { askGit, git, isAncestor, listGit, runGit, tipOf } from './git.js'

export type Move = Pick<FactOf<'MergePrepared'>, 'branch' | 'parent' | 'commit'>

export interface Obstacle {
  readonly detail: string
  readonly files: readonly string[]
}

const checkoutsOf = async (
  repo: string,
): Promise<readonly { path: string; ref: string | null }[]> =>
  (await git(repo, ['worktree', 'list', '--porcelain', '-z']))
    .split('\0\0')
    .map((entry) => entry.split('\0'))
    .map((lines) => ({
      path: lines[0]?.slice('worktree '.length) ?? '',
      ref: lines.find((line) => line.startsWith('branch '))?.slice('branch '.length) ?? null,
    }))
    .filter(({ path }) => path !== '' && existsSync(join(path, '.git')))

export const checkoutWith = async (repo: string, branch: string): Promise<string | null> =>
  (await checkoutsOf(repo)).find(({ ref }) => ref === `refs/heads/${branch}`)?.path ?? null

/** The checkout in which git is halfway through something on the branch. A rebase detaches HEAD. */
const busyCheckout = async (repo: string, branch: string): Promise<string | null> => {
  const own = `refs/heads/${branch}`
  for (const { path, ref } of (await checkoutsOf(repo)).filter(({ ref }) => (ref ?? own) === own)) {
    const gitDir = resolve(path, (await askGit(path, ['rev-parse', '--git-dir'])) ?? '.git')
    const present = (...names: readonly string[]): readonly string[] =>
      names.map((name) => join(gitDir, name)).filter(existsSync)
    const rebases = present('rebase-merge/head-name', 'rebase-apply/head-name')
    if (rebases.some((file) => readFileSync(file, 'utf8').trim() === own)) return path
    if (ref && present('MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD').length > 0) return path
  }
  return null
}

const foldersOf = (path: string): readonly string[] =>
  dirname(path) === '.' ? [] : [dirname(path), ...foldersOf(dirname(path))]

const filesBefore = async (checkout: string, { parent }: Move): Promise<string> =>
  parent ?? git(checkout, ['mktree'])

/** git itself would overwrite an ignored file without a word, so that is looked for here. */
const inTheWay = async (checkout: string, move: Move): Promise<readonly string[]> => {
  const from = await filesBefore(checkout, move)
  const changed = (filter: string): Promise<readonly string[]> =>
    listGit(checkout, [
      'diff-tree',
      '-r',
      '-z',
      '--name-only',
      `--diff-filter=${filter}`,
      from,
      move.commit,
    ])
  const [added, others] = [await changed('A'), new Set(await changed('a'))]
  const touched = new Set([...added, ...others])
  const dirty = await listGit(checkout, ['status', '--porcelain', '-z', '--no-renames', '-uno'])
  const kindOf = (path: string): 'folder' | 'file' | null => {
    const info = E.tryCatch(() => lstatSync(join(checkout, path)), String)
    return E.isLeft(info) ? null : info.right.isDirectory() ? 'folder' : 'file'
  }
  const files = [...added, ...added.flatMap(foldersOf)].filter(
    (it) => kindOf(it) === 'file' && !others.has(it),
  )
  const folders = added.filter((path) => kindOf(path) === 'folder')
  const inFolders =
    folders.length === 0
      ? []
      : await listGit(checkout, [
          '--literal-pathspecs',
          'ls-files',
          '-z',
          '--others',
          '--',
          ...folders,
        ])
  const edited = dirty.map((line) => line.slice(3)).filter((path) => touched.has(path))
  return [...new Set([...edited, ...files, ...inFolders])].sort()
}

const carry = async (
  checkout: string,
  from: string,
  to: string,
  ...flags: readonly string[]
): Promise<string> => {
  await runGit(checkout, ['update-index', '-q', '--refresh'])
  return git(checkout, ['read-tree', '-m', '-u', ...flags, from, to])
}

export const obstacleTo = async (repo: string, move: Move): Promise<Obstacle | null> => {
  const busy = await busyCheckout(repo, move.branch)
  if (busy)
    return {
      detail: `A merge or rebase of ${move.branch} is under way in ${busy}. Finish it first.`,
      files: [],
    }
  const checkout = await checkoutWith(repo, move.branch)
  if (!checkout) return null
  const files = await inTheWay(checkout, move)
  if (files.length > 0)
    return {
      detail: `The merge would overwrite your uncommitted work in ${checkout}. Commit it, stash it or move it first.`,
      files,
    }
  return carry(checkout, await filesBefore(checkout, move), move.commit, '--dry-run').then(
    () => null,
    (error: unknown) => ({
      detail: `${checkout} cannot take the merge. ${messageOf(error)}`,
      files: [],
    }),
  )
}

/** Gives why the branch was not moved, or null. It is safe to run again after a crash at any point. */
export const moveBranch = async (repo: string, move: Move): Promise<string | null> => {
  const { branch, parent, commit } = move
  const hasArrived = (): Promise<boolean> => isAncestor(repo, commit, `refs/heads/${branch}`)
  if (await hasArrived()) return null
  if ((await tipOf(repo, branch)) !== parent)
    return `${branch} moved during the merge. Merge again.`
  const checkout = await checkoutWith(repo, branch)
  const from = await filesBefore(repo, move)
  if (checkout) {
    const obstacle = await obstacleTo(repo, move)
    const isStaged = async ({ files }: Obstacle): Promise<boolean> => {
      const differing = await listGit(checkout, [
        'diff-index',
        '--cached',
        '-z',
        '--name-only',
        commit,
      ])
      return files.length > 0 && !files.some((file) => differing.includes(file))
    }
    // After a crash, what is in the way may be this very merge.
    if (obstacle && !(await isStaged(obstacle)))
      return `${obstacle.detail} ${obstacle.files.join(', ')}`.trim()
    await carry(checkout, from, commit)
  }
  const moved = await runGit(repo, [
    'update-ref',
    '-m',
    'baton: merge',
    `refs/heads/${branch}`,
    commit,
    parent ?? '',
  ])
  if (moved.code === 0 || (await hasArrived())) return null
  if (checkout) await carry(checkout, commit, from)
  return `git could not move ${branch}: ${moved.stderr.trim()}`
}

/** The name that a branch has been given since a time, by git's own log. */
export const renamedTo = async (
  repo: string,
  branch: string,
  since: string,
): Promise<string | null> => {
  const log = await askGit(repo, [
    'log',
    '--walk-reflogs',
    '--branches',
    '--date=unix',
    '--format=%gd',
    '--fixed-strings',
    `--grep-reflog=renamed refs/heads/${branch} to `,
  ])
  const holders = [...(log ?? '').matchAll(/^(.*)@\{(\d+)\}$/gm)]
  return (
    holders.find(
      ([, name, time]) => name !== branch && (Number(time) + 1) * 1000 > Date.parse(since),
    )?.[1] ?? null
  )
}

export const OVERTAKEN = 'had another commit pushed to it first.'

/** As `moveBranch`, for a clone of a URL. git refuses it if the branch there has moved. */
export const pushBranch = async (
  repo: string,
  { branch, parent, commit }: Move,
  refresh: () => Promise<void>,
): Promise<string | null> => {
  const { code, stderr } = await runGit(repo, [
    'push',
    '--quiet',
    'origin',
    `${commit}:refs/heads/${branch}`,
  ])
  await refresh().catch(() => undefined)
  if (code === 0 || (await isAncestor(repo, commit, `refs/heads/${branch}`))) return null
  return (await tipOf(repo, branch)) === parent
    ? `git could not push to ${branch}. ${stderr.trim()}`
    : `${branch} ${OVERTAKEN}`
}
