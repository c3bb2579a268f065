// A store in memory, with the part of the interface that the engine uses. It outlasts crashes.
import { Fact, RaceFact, ReplayFact, ScheduleFact } from '@baton/domain'
import * as E from 'fp-ts/lib/Either.js'
import { kindOf } from '../../orchestrator/src/ports/stream-kinds.js'
import { projections } from '../../store/src/projections/rebuild.js'
import { chance, sleep, upTo } from './clock.js'
import { INJECTED } from './life.js'

const MOST_FACTS = 3000

const codecs = { task: Fact, race: RaceFact, replay: ReplayFact, schedule: ScheduleFact }

export const emptyDisk = () => ({
  /** By stream: its entries, its row in each projection, and whether it is listed as busy. */
  streams: new Map(),
  deleted: new Map(),
  requestKeys: new Set(),
})

const commit = (world, { streamId, entries, task, isBusy, request }) => {
  const { streams, requestKeys } = world.disk
  const stream = streams.get(streamId) ?? { entries: [], rows: new Map() }
  if (entries[0] && entries[0].seq !== stream.entries.length + 1) return 'conflict'
  for (const entry of entries) {
    // What is read after a crash has been through JSON and its codec, as in a real store.
    const fact = codecs[kindOf(streamId)].decode(JSON.parse(JSON.stringify(entry.fact)))
    if (E.isLeft(fact)) world.violate(`A stored fact cannot be read: ${JSON.stringify(entry)}`)
    stream.entries.push({ ...entry, fact: fact.right ?? entry.fact })
    world.reached.add(entry.fact.type)
  }
  // A row is made of its state only when it is compared, since nearly all are replaced before that.
  for (const projection of task ? projections : [])
    if (entries.some(({ fact }) => projection.changedBy?.includes(fact.type) ?? true))
      stream.rows.set(projection, task)
  if (stream.entries.length > MOST_FACTS) world.violate(`${streamId}: its log grows without end.`)
  if (request) requestKeys.add(request.key)
  streams.set(streamId, Object.assign(stream, task ? { task } : { isBusy }))
  world.count('appends')
  return 'appended'
}

export const connectStore = (world, life) => {
  const { streams, deleted } = world.disk
  const write = async (change) => {
    await life.point('before an append')
    if (chance(0.1)) await sleep(upTo(30))
    if (life.isOver) await life.point()
    if (life.failsToStore()) throw new Error(INJECTED)
    const result = change()
    await life.point('after an append')
    world.changed()
    return result
  }
  return {
    cluster: null,
    append: (change) => write(() => commit(world, change)),
    readFacts: async (_, id, afterSeq = 0, limit = Infinity) =>
      streams.get(id)?.entries.slice(afterSeq, afterSeq + limit) ?? [],
    deleteStream: (id, seq) =>
      write(
        () =>
          streams.get(id)?.entries.length === seq &&
          deleted.set(id, streams.get(id)) &&
          streams.delete(id),
      ),
  }
}
