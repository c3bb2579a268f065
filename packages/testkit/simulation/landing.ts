// The effects of checks, bisects, the merge queue and dependencies.
import { placeInQueue, startedEntries, taskCreated, tasksAhead, toEntries } from '@baton/domain'
import { hasEnded, noBudget } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { chance, oneOf } from './clock.js'
import { cancelled, must } from './life.js'
import { agents, baseAt } from './turns.js'

const PLACES = 2

const setBack = (cause, detail) => ({
  type: 'LandingSetBack',
  setback: { cause, detail, files: [], output: '' },
})

export const startCommand = (fields) => ({
  type: 'Start',
  agent: agents.lead,
  prompt: null,
  budget: null,
  unattended: true,
  ...fields,
})

export const created = (id, fields) =>
  taskCreated({ id, description: id, repo: '/r', budget: noBudget, ...fields })

/** Makes a task that Baton asks for by itself. It does nothing if that has been done. */
export const createOnce = async ({ world, tasks }, id, fields, start = startCommand()) => {
  if (world.disk.streams.has(id) || world.disk.deleted.has(id)) return
  const facts = [created(id, fields)]
  const now = new Date().toISOString()
  await must(
    tasks.create(id, start ? startedEntries(facts, start, now).right : toEntries(0, facts, now)),
  )
}

export const landingEffects = (server) => {
  const { world, life, tasks } = server
  const { repo } = world

  const step =
    (work) =>
    async ({ effect, signal, deliver }) => {
      const fact = await life
        .outside(signal, () => work(effect))
        .catch((failure) => {
          if (signal.aborted || failure instanceof Error) throw failure
          return setBack(
            ['conflict', 'nothing_new'].includes(failure.reason) ? failure.reason : 'other',
            failure.detail,
          )
        })
      await deliver({ type: 'NoteAttempt', attemptSeq: effect.landing.attempt.seq, fact })
    }

  const stateOf = (known) => {
    const other = world.disk.streams.get(known.taskId)?.task
    if (known.state === 'met' || other?.merged) return 'met'
    if (!other) return 'deleted'
    if (other.status.type === 'pending') return 'unstarted'
    if (!hasEnded(other.status)) return 'working'
    return ['failed', 'cancelled'].includes(other.status.type) ? 'failed' : 'unlanded'
  }

  return {
    WatchQueue: ({ state: { id }, effect: { entrySeq }, signal, deliver }) =>
      server.keepLooking(signal, async () => {
        const task = await must(tasks.read(id))
        const place = placeInQueue(
          task,
          tasksAhead(task, [...tasks.busy.values()]),
          repo.tip,
          PLACES,
        )
        await deliver({ type: 'NotePlace', entrySeq, place })
      }),

    PrepareLanding: step(({ parent, snapshot }) => ({
      type: 'LandingPrepared',
      commit: repo.merge(parent, snapshot),
    })),

    CheckLanding: step(({ landing }) =>
      repo.check(landing.attempt.commit)
        ? { type: 'LandingPassed', command: 'check' }
        : setBack('check', 'It fails.'),
    ),

    CheckBase: step(({ parent }) =>
      repo.check(parent)
        ? { type: 'BaseFoundGreen' }
        : { type: 'LandingHeld', reason: 'red_base', detail: 'Red.' },
    ),

    AwaitCheckout: async ({ effect, signal, deliver }) => {
      const attemptSeq = effect.landing.attempt.seq
      await life.outside(signal)
      await deliver(
        chance(0.05)
          ? { type: 'NoteAttempt', attemptSeq, fact: { type: 'LandingCheckChanged' } }
          : { type: 'MoveBranch', attemptSeq },
      )
    },

    RunCheck: async ({ state, effect: { check }, signal, deliver }) => {
      const { snapshot } = await must(tasks.read(state.id))
      await deliver({
        type: 'BeginCheck',
        checkSeq: check.seq,
        start: { command: 'check', tree: snapshot, snapshot },
      })
      const verdict = await life
        .outside(signal, () => (repo.check(snapshot) ? 'passed' : 'failed'))
        .catch(() => 'stopped')
      if (signal.aborted) throw cancelled
      await deliver({
        type: 'EndCheck',
        checkSeq: check.seq,
        end: { verdict, detail: null, output: '' },
      })
    },

    BisectStep: async ({ effect: { bisect }, signal, deliver }) => {
      const result = await life.outside(signal, () => oneOf(['passed', 'failed', 'skipped']))
      const fact =
        bisect.runs.length < 2
          ? { type: 'BisectRan', tree: 'tree', result }
          : { type: 'BisectEnded', culprit: 0, reason: null }
      await deliver({
        type: 'NoteBisect',
        bisectSeq: bisect.seq,
        fact: { ...fact, detail: '', output: '' },
      })
    },

    WatchDependencies: ({ state: { id }, signal, deliver }) =>
      server.keepLooking(signal, async () => {
        const task = await must(tasks.read(id))
        const seen = task.dependencies.map((it) => ({ ...it, state: stateOf(it) }))
        await deliver({ type: 'NoteDependencies', seen })
        if (seen.some(({ state }) => state !== 'met')) return
        if (!task.worktree)
          await deliver({
            type: 'RecordWorktree',
            fact: { type: 'BasePinned', base: baseAt(repo.tip) },
          })
        await deliver({ type: 'Release', update: null })
      }),

    SetUpParts: async ({ state: { id }, effect: { split }, deliver }) => {
      for (const part of split.parts) {
        await createOnce(server, part.id, { partOf: { kind: 'split', id } }, null)
        const made = await tasks.read(part.id)()
        if (split.due.start && E.isRight(made) && made.right.status.type === 'pending')
          await must(tasks.execute(part.id, startCommand({ land: true })))
      }
      await deliver({ type: 'NotePartsSetUp', seq: split.due.seq, problem: null })
    },
  }
}
