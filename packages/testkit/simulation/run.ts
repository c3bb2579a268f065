// A process that runs some of a simulation's worlds, and sends back what it found.
import { once } from 'node:events'
import { factTable, raceFacts, replayFacts, scheduleFacts } from '@baton/domain'
import { runWorld } from './world.js'

const MOST_FAILURES = 5

const [{ worlds, showsLog }] = await once(process, 'message')
const totals = { counts: {}, reached: new Set() }
const failures = []
for (const [seed, crashes] of worlds) {
  const { violations, disk } = await runWorld(seed, crashes, totals)
  const logs = showsLog
    ? [...disk.streams, ...disk.deleted].map(([id, it]) => [id, it.entries])
    : []
  if (violations.length > 0) failures.push({ seed, crashes, violations, logs })
  if (failures.length === MOST_FAILURES) break
}
const kinds = Object.keys({ ...factTable, ...raceFacts, ...replayFacts, ...scheduleFacts })
const unreached = kinds.filter((it) => !totals.reached.has(it))
process.send({ counts: totals.counts, failures, kinds, unreached }, () => process.exit())
