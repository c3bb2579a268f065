// One world: a user works, the server crashes again and again, the faults stop, and all is checked.
import * as E from 'fp-ts/lib/Either.js'
import { kindOf } from '../../orchestrator/src/ports/stream-kinds.js'
import { beginWorld, chance, downtime, letPass, newId, upTo } from './clock.js'
import { createRepository } from './git.js'
import { checkRecord, restless, stillBusy } from './invariants.js'
import { boot } from './server.js'
import { emptyDisk } from './store.js'
import { nextRequest, replyTo, tasksOn } from './user.js'

const REST_WITHIN_MS = 6 * 3_600_000

const createWorld = (counts, reached) => {
  const waiting = new Set()
  const changed = () => [...waiting].forEach((wake) => wake())
  const world = {
    disk: emptyDisk(),
    repo: createRepository(changed),
    hasFaults: true,
    turnsRun: new Set(),
    acknowledged: [],
    /** The requests that have had no answer. */
    unanswered: new Set(),
    violations: [],
    reached,
    violate: (text) => world.violations.push(text),
    count: (name) => (counts[name] = (counts[name] ?? 0) + 1),
    changed,
    nextChange: (signal) =>
      new Promise((resolve) => {
        const wake = () => (
          waiting.delete(wake),
          signal.removeEventListener('abort', wake),
          resolve()
        )
        waiting.add(wake)
        signal.addEventListener('abort', wake)
      }),
    forgetWaiting: () => waiting.clear(),
  }
  return world
}

/** A request has a key, so one that is sent again after a crash takes effect once. */
const send = async (server, request) => {
  const { world } = server
  const { id, command, entries, mayRemove } = request
  const streams = server[`${kindOf(id)}s`]
  const extras = { request: { key: (request.key ??= newId()), fingerprint: '' } }
  world.unanswered.add(request)
  const result = world.disk.requestKeys.has(request.key)
    ? E.right(null)
    : await (
        command
          ? streams.execute(id, command, extras)
          : entries
            ? streams.create(id, entries, extras)
            : streams.remove(id, mayRemove)
      )()
  world.unanswered.delete(request)
  if (E.isLeft(result)) return result.left.cause && server.report(result.left.cause)
  const stored = world.disk.streams.get(id) ?? world.disk.deleted.get(id)
  if (result.right?.seq > (stored?.entries.length ?? 0))
    world.violate(`${id}: a request was answered before it was stored.`)
  world.acknowledged.push(request)
  world.count('requests acknowledged')
}

const restart = (world) => {
  const hasSchedule = [...world.disk.streams.keys()].some((id) => kindOf(id) === 'schedule')
  downtime(upTo(chance(hasSchedule ? 0.2 : 0.03) ? 200_000 : 500))
  world.forgetWaiting()
  const server = boot(world)
  for (const request of world.unanswered) void send(server, request)
  return server
}

/** Lets time pass until `findLeft` finds nothing. `act` is what the user does meanwhile. */
const waitForRest = async (server, findLeft, what, act) => {
  const { world } = server
  for (
    let [waitedMs, stepMs] = [0, 500];
    waitedMs < REST_WITHIN_MS;
    waitedMs += stepMs, stepMs *= 1.3
  ) {
    act()
    await letPass(stepMs, () => world.violations.length > 0)
    if (findLeft(world).length === 0 || world.violations.length > 0) return
  }
  for (const id of findLeft(world)) world.violate(`${id}: it ${what}.`)
}

const comeToRest = async (server) => {
  const { world } = server
  const ask = (id, command) => command && void send(server, { id, command })
  await waitForRest(server, restless, 'has not come to rest', () => {
    for (const [id, { isBusy }] of world.disk.streams)
      if (kindOf(id) === 'schedule' && isBusy)
        ask(id, { type: 'Change', settings: { paused: true } })
    for (const task of tasksOn(world)) ask(task.id, replyTo(task))
  })
  await waitForRest(server, stillBusy, 'is busy after a cancel', () => {
    for (const id of stillBusy(world)) if (kindOf(id) === 'task') ask(id, { type: 'Cancel' })
  })
  for (const worktree of server.inUse) world.violate(`${worktree}: a program is still running.`)
}

/** Adds to `counts` and `reached`, and gives the world. Its `violations` are empty if all has held. */
export const runWorld = async (seed, crashes, { counts, reached }) => {
  beginWorld(seed)
  const world = createWorld(counts, reached)
  for (let done = 0; done < crashes && world.violations.length === 0; done++) {
    const server = restart(world)
    const isOver = () => server.life.isOver || world.violations.length > 0
    while (!isOver()) {
      const request = nextRequest(world)
      if (request) void send(server, request)
      await letPass(upTo(chance(0.02) ? 20_000 : 120), isOver)
    }
    if (world.violations.length === 0) world.count('crashes')
  }
  world.hasFaults = false
  if (world.violations.length === 0) await comeToRest(restart(world))
  if (world.violations.length === 0) world.violations.push(...checkRecord(world))
  world.count('worlds')
  return world
}
