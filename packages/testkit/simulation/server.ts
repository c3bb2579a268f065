// Starts the real engine on the simulated store, and lets it recover as the server does.
import { isBusy, RaceFact, raceStream, ReplayFact, replayStream } from '@baton/domain'
import { ScheduleFact, scheduleStream, taskStream } from '@baton/domain'
import { createTasks, startScheduler } from '@baton/orchestrator'
import { unknownUsage } from '@baton/shared/internal'
import { wake } from '../../orchestrator/src/features/handoffs/wake.js'
import { schedulePerformers } from '../../orchestrator/src/features/schedules/perform.js'
import { createListedStreams, kindOf } from '../../orchestrator/src/ports/stream-kinds.js'
import { chance, sleep, upTo } from './clock.js'
import { isAtRest } from './invariants.js'
import { createOnce, landingEffects } from './landing.js'
import { beginLife, cancelled, INJECTED } from './life.js'
import { runOperation } from './operations.js'
import { connectStore } from './store.js'
import { runExecutor, runTurn } from './turns.js'

/** The effects of the streams that make tasks and wait for them. */
const effectsOfGroups = (server) => {
  const { life, tasks } = server
  const runTask = async (id, partOf, signal, seated, fields) => {
    await createOnce(server, id, { partOf, ...fields })
    await seated()
    const { right } = await tasks.waitUntil(id, isAtRest, signal)()
    if (signal.aborted) throw cancelled
    return right
  }
  const runSeat = ({
    state,
    effect: {
      seat: { taskId },
    },
    signal,
    deliver,
  }) =>
    runTask(taskId, { kind: 'race', id: state.id }, signal, () =>
      deliver({ type: 'SeatTaken', taskId }),
    )
  const grade = (verdict, task) => ({
    verdict,
    detail: '',
    usage: task?.usage ?? unknownUsage,
    costIncomplete: false,
    workedMs: 0,
  })
  return {
    race: {
      RunEntrant: async (run) => {
        const diffSize = (await runSeat(run))?.measured?.size ?? null
        const result = { ending: 'finished', check: null, diffSize, costUsd: null, workedMs: 0 }
        await run.deliver({ type: 'EntrantFinished', taskId: run.effect.seat.taskId, result })
      },
      ConfirmResults: ({ state, deliver }) =>
        deliver({ type: 'ResultsConfirmed', results: state.results }),
      RunJudge: async (run) => (
        await runSeat(run),
        run.deliver({ type: 'RaceJudged', verdicts: [], problem: 'None.' })
      ),
      ClearOthers: async ({ signal, deliver }) => (
        await life.outside(signal),
        deliver({ type: 'OthersCleared', problem: null })
      ),
    },
    replay: {
      MakeRun: async ({ state: { id, runIds, begun }, effect: { run }, signal, deliver }) => {
        const seated = () => deliver({ type: 'RunSeated', run })
        const task = await runTask(runIds[run], { kind: 'replay', id }, signal, seated, {
          budget: begun[run].budget,
        })
        await deliver({
          type: 'RunGraded',
          run,
          grade: grade(chance(0.5) ? 'passed' : 'failed', task),
        })
      },
      StopRun: ({ effect: { run }, deliver }) =>
        deliver({ type: 'RunGraded', run, grade: grade('stopped') }),
      GradeBaseline: async ({ effect: { task }, signal, deliver }) =>
        deliver({ type: 'BaselineGraded', task, passes: await life.outside(signal, () => false) }),
    },
    schedule: {
      MakeTask: async ({ state: { id }, effect: { taskId }, deliver }) => {
        await createOnce(server, taskId, { partOf: { kind: 'schedule', id } })
        await deliver({ type: 'NoteTask', taskId, problem: null })
      },
    },
  }
}

export const boot = (world) => {
  const life = beginLife(world)
  const store = connectStore(world, life)
  const report = (error) => {
    if ((error?.message ?? error) !== INJECTED)
      world.violate(`The server reported: ${error?.stack ?? error}`)
  }
  /** The worktrees in which a program runs. A restart ends those of the last life. */
  const inUse = new Set()
  const server = {
    world,
    life,
    report,
    inUse,
    tasks: createTasks({
      store,
      repos: { pathOf: (it) => it },
      dataDir: '',
      commits: null,
      report,
    }),
    races: createListedStreams(store, 'race', raceStream, RaceFact),
    replays: createListedStreams(store, 'replay', replayStream, ReplayFact),
    schedules: createListedStreams(store, 'schedule', scheduleStream, ScheduleFact),

    /** Gives the function that ends it. */
    startProgram: (taskId, side, { handoffIndex, attempt }) => {
      const [worktree, turn] = [`${taskId} ${side}`, `${taskId} ${handoffIndex} ${attempt}`]
      if (inUse.has(worktree)) world.violate(`Two programs run in one worktree: ${turn}.`)
      if (world.turnsRun.has(turn)) world.violate(`A turn was run twice: ${turn}.`)
      world.turnsRun.add(turn)
      inUse.add(worktree)
      return () => inUse.delete(worktree)
    },

    /** Looks now, and a moment after each change to the log or the branch. */
    keepLooking: async (signal, look) => {
      while (!signal.aborted) {
        const changed = world.nextChange(signal)
        await look()
        await changed
        await sleep(upTo(200), signal)
      }
    },
  }

  const groups = effectsOfGroups(server)
  const start = (streams, rules, simulated, real = {}) => {
    const all = [
      ...Object.entries(real),
      ...Object.entries(simulated).map(([type, it]) => [type, life.performer(it)]),
    ]
    const performers = Object.fromEntries(all.map(([type, it]) => [type, life.repeating(it)]))
    return startScheduler({ streams, rules, report, performers })
  }
  const ofTasks = {
    ...landingEffects(server),
    RunTurn: runTurn(server),
    RunWorkflow: runExecutor(server),
    RunOperation: runOperation(server),
  }
  const schedulers = {
    task: start(server.tasks, taskStream, ofTasks, { Wake: wake }),
    race: start(server.races, raceStream, groups.race),
    replay: start(server.replays, replayStream, groups.replay),
    schedule: start(server.schedules, scheduleStream, groups.schedule, schedulePerformers(server)),
  }

  const recover = async () => {
    const busy = [...world.disk.streams].filter(([, it]) => (it.task ? isBusy(it.task) : it.isBusy))
    for (const [id, { task }] of busy) if (task) await server.tasks.read(id)()
    for (const [id] of busy) await schedulers[kindOf(id)].look(id)
  }
  void recover()
  return server
}
