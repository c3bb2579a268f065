// What git and the forge do for an operation, step by step as the server does it.
import { rewindTarget } from '@baton/domain'
import * as E from 'fp-ts/lib/Either.js'
import { chance, newId } from './clock.js'
import { must } from './life.js'
import { agents } from './turns.js'

const recipient = E.right(agents.lead)

const broughtIn = ({ repo }, task, isOwnBranch, conflicts) => ({
  type: 'BaseBroughtIn',
  commit: repo.tip,
  snapshot: repo.commit(repo.workIn(task.snapshot)),
  conflicts,
  inProgress: true,
  isOwnBranch,
})

const someConflicts = () => (chance(0.3) ? ['file'] : [])

/** Each gives the command that ends the operation. */
const stepsOf = (
  { world, tasks },
  task,
  { operation, prepared, seq: operationSeq },
  { outside, deliver },
) => {
  const { repo } = world
  const execute = (command) => must(tasks.execute(task.id, { operationSeq, ...command }))
  const prepare = async (fact) => (
    await execute({ type: 'PrepareOperation', prepared: fact }),
    fact
  )
  const snapshot = task.snapshot ?? repo.commit([])
  const ended = { type: 'EndOperation', refusal: null }
  const move = (fact, isQueued) =>
    outside(() =>
      repo.move(fact, {
        taskId: task.id,
        isQueued,
        request: isQueued ? task.landing.entry.seq : operationSeq,
      }),
    )

  const merge = async (known) => {
    const draft = () => ({
      type: 'MergePrepared',
      branch: 'main',
      parent: repo.tip,
      commit: repo.merge(repo.tip, snapshot),
      snapshot,
    })
    const fact = known ?? (await prepare(await outside(draft)))
    return move(fact, false).then(
      () => ended,
      async (failure) => {
        if (failure.reason !== 'overtaken') throw failure
        await execute({ type: 'RetryMerge', error: failure.detail })
        return merge(null)
      },
    )
  }

  const fetchOthers = async () => {
    const fact = await outside(() => chance(0.3) && broughtIn(world, task, true, someConflicts()))
    const brought = fact && { fact, branch: task.id, commits: [], conflicts: fact.conflicts }
    if (fact?.conflicts?.length === 0) await deliver({ type: 'BringInCommits', operationSeq, fact })
    return brought && brought.conflicts.length > 0 ? brought : null
  }

  return {
    merge: () => merge(prepared),
    land: async () => (await move(prepared, true), ended),
    queue: async () => {
      const { type: _, ...options } = operation
      await outside(
        () => repo.lacks(repo.tip, snapshot).length > 0 || repo.merge(repo.tip, snapshot),
      )
      return { type: 'JoinQueue', options, branch: 'main', snapshot }
    },
    update: async () => {
      const fact = await outside(() => broughtIn(world, task, false, someConflicts()))
      return {
        type: 'EndUpdate',
        fact,
        news: { branch: 'main', commits: [], conflicts: fact.conflicts },
        recipient,
      }
    },
    resolve: async () => {
      const fact = await outside(() => broughtIn(world, task, false, ['file']))
      return { type: 'StartResolving', agent: agents.lead, branch: 'main', fact }
    },
    fetch: async () => ({
      type: 'EndFetch',
      merged: [],
      conflicted: await fetchOthers(),
      recipient,
    }),
    push: async () => {
      if (!prepared) {
        const conflicted = task.pullRequest && (await fetchOthers())
        if (conflicted) return { type: 'ResolveBeforePush', conflicted, recipient }
        await prepare({
          type: 'PushPrepared',
          remote: 'origin',
          branch: task.id,
          commit: repo.commit(repo.workIn(snapshot)),
        })
      }
      await outside()
      const opened = operation.pullRequest && {
        number: 1,
        url: task.id,
        branch: task.id,
        baseBranch: 'main',
      }
      return { type: 'EndPush', pullRequest: null, refusal: null, ...(opened && { opened }) }
    },
    rewind: async () => {
      const { handoffIndex } = operation
      if (task.rewoundAt < operationSeq) {
        const target = await must(async () => rewindTarget(task, handoffIndex))
        const files = await outside(() => repo.commit(repo.workIn(target)))
        await execute({
          type: 'Rewind',
          handoffIndex,
          snapshot: files,
          kept: snapshot,
          diffSize: null,
        })
      }
      return (await outside(), ended)
    },
    free: async () => {
      await outside()
      await execute({ type: 'RecordWorktree', fact: { type: 'WorktreeFreed', snapshot } })
      return { ...ended, kept: { keptRef: newId(), freed: true, detail: 'Kept.' } }
    },
  }
}

export const runOperation =
  (server) =>
  async ({ state, effect: { running }, signal, deliver }) => {
    const operationSeq = running.seq
    // What was prepared before a restart is finished in spite of a cancel.
    const until = running.prepared ? new AbortController().signal : signal
    const outside = (act) => server.life.outside(until, act)
    try {
      const task = await must(server.tasks.read(state.id))
      const command = await stepsOf(server, task, running, { outside, deliver })[
        running.operation.type
      ]()
      await deliver({ ...command, operationSeq })
    } catch (refusal) {
      if (refusal instanceof Error) throw refusal
      await deliver({ type: 'EndOperation', operationSeq, refusal })
    }
  }
