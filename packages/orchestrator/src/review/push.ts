import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { childEnvironment, findOnPath } from '@baton/process'
import { clip, firstLine, defaultMessage, messageOf, type TaskState } from '@baton/shared/internal'
import type { KeyedRequest } from '@baton/store'
import * as E from 'fp-ts/lib/Either.js'
import { refuse } from '../core/command.js'
import type { Services } from '../runtime/services.js'
import { andThen, type Outcome } from '../runtime/outcome.js'
import { askGit, commitAsUser, commitOf, git, runGit, tipOf, treeOf } from '../workspace/git.js'
import { confinedTo, isIntact, siteOf } from '../workspace/site.js'
import { blocked, targetOf, workOf, type Branches, type Work } from './branches.js'
import { reportOf } from './report.js'
import { checkoutWith } from '../workspace/branch-move.js'

const GH_WAIT_MS = 120_000

interface Asked extends Branches {
  readonly message?: string | null
  readonly remote?: string | null
  readonly pullRequest?: boolean
}

const remoteOf = async ({ repo, files }: TaskState, asked: Asked): Promise<Outcome<string>> => {
  const all = (await git(repo, ['remote'])).split('\n').filter(Boolean)
  const tracked = await askGit(repo, ['config', `branch.${files.base?.branch}.remote`])
  const choices = asked.remote ? [asked.remote] : [tracked, 'origin', all[0]]
  const remote = choices.map((name) => all.find((it) => it === name)).find(Boolean)
  return remote
    ? E.right(remote)
    : refuse(
        'unusable',
        `${repo} has no remote${asked.remote ? ` named ${asked.remote}` : ''}. Add one with "git remote add".`,
      )
}

/** Puts what is uncommitted on the task's branch, and gives that branch and its tip. */
const commitWork = async (
  state: TaskState,
  { snapshot, base, branch }: Work,
  message: string,
): Promise<Outcome<{ branch: string; commit: string }>> => {
  const { repo } = state
  if (!branch)
    return blocked('task_branch', "The task's work is on no branch, so there is none to push.")
  const tree = await treeOf(repo, snapshot)
  // Another server may have pushed, a worker's agent may have committed, and a conflict brings in a new base.
  const earlier = [
    await tipOf(repo, branch),
    state.files.pushed?.commit,
    await commitOf(repo, `${snapshot}^`),
    base,
  ].flatMap((it) => it ?? [])
  const parents = (await git(repo, ['merge-base', '--independent', ...earlier])).split('\n')
  const [head = base] = parents
  const isClean = parents.length === 1 && tree === (await treeOf(repo, head))
  if (isClean && head === base) return blocked('nothing_new', 'The task has changed no file.')
  const path = siteOf(state)?.path
  const checkout = await checkoutWith(repo, branch)
  if (!isClean && checkout && checkout !== path)
    return blocked(
      'checkout',
      `${branch} is checked out in ${checkout}, so Baton cannot commit to it.`,
    )
  const commit = isClean ? head : await commitAsUser(repo, tree, parents, message)
  await git(repo, ['update-ref', `refs/heads/${branch}`, commit])
  if (path && isIntact(path)) await git(path, ['reset', '--quiet'], confinedTo(path))
  return E.right({ branch, commit })
}

const openPullRequest = async (
  services: Services,
  state: TaskState,
  head: string,
  asked: Asked,
): Promise<Outcome<string>> =>
  andThen(targetOf(state, asked), async ({ branch }) => {
    const title = firstLine(asked.message ?? defaultMessage(state))
    const body = await reportOf(state)
    const run = promisify(execFile)(
      'gh',
      ['pr', 'create', `--base=${branch}`, `--head=${head}`, `--title=${title}`, '--body-file=-'],
      {
        cwd: state.repo,
        env: { ...childEnvironment(services.machine.env), GH_PROMPT_DISABLED: '1' },
        timeout: GH_WAIT_MS,
      },
    )
    run.child.stdin?.on('error', () => undefined).end(body)
    const said = await run.then(
      ({ stdout }) => E.right(stdout),
      (error: unknown) => E.left(messageOf(error).replace(/^.*\n/, '')),
    )
    const url = /https?:\/\/\S+\/pull\/\d+/.exec(E.toUnion(said))?.[0]
    return url && (E.isRight(said) || said.left.includes('already exists'))
      ? E.right(url)
      : refuse(
          'conflict',
          `The branch is pushed, but gh opened no pull request: ${clip(E.toUnion(said).trim(), 1000)}`,
        )
  })

export const pushTask = async (
  services: Services,
  id: string,
  asked: Asked,
  request?: KeyedRequest,
): Promise<Outcome> => {
  const { tasks, machine } = services
  if (asked.pullRequest && !findOnPath('gh', machine.env))
    return refuse(
      'unusable',
      'A pull request needs gh, which is not on the PATH of the Baton server.',
    )
  const ready = tasks.hold(id, (state) =>
    andThen(remoteOf(state, asked), (remote) =>
      andThen(workOf(services, state, asked, 'push'), (work) =>
        andThen(commitWork(state, work, asked.message ?? defaultMessage(state)), (tip) =>
          E.right({ state, remote, ...tip }),
        ),
      ),
    ),
  )
  return andThen(ready, async ({ state, remote, branch, commit }) => {
    const { code, stderr } = await runGit(state.repo, [
      'push',
      '--quiet',
      '--',
      remote,
      `${commit}:refs/heads/${branch}`,
    ])
    if (code !== 0)
      return refuse('conflict', `git could not push to ${remote}: ${clip(stderr.trim(), 1000)}`)
    const opened = asked.pullRequest
      ? await openPullRequest(services, state, branch, asked)
      : E.right(null)
    const fact = {
      type: 'Pushed',
      remote,
      commit,
      pullRequest: E.isRight(opened) ? opened.right : null,
    } as const
    const noted = await tasks.execute(
      id,
      { type: 'NoteFiles', fact },
      E.isRight(opened) ? { request } : {},
    )
    return E.isLeft(opened) ? opened : noted
  })
}
