import { readFileSync } from 'node:fs'
import { createClient } from '../../dist/client.js'

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 5)

const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]

/** Runs every subject once a round, in turn, and gives the median of each figure that it returns. */
export const interleaved = async (subjects) => {
  const runs = Object.fromEntries(Object.keys(subjects).map((name) => [name, []]))
  for (let round = 0; round < ROUNDS; round++)
    for (const [name, run] of Object.entries(subjects)) runs[name].push(await run())
  const medians = (all) =>
    Object.fromEntries(Object.keys(all[0]).map((key) => [key, median(all.map((it) => it[key]))]))
  return Object.fromEntries(Object.entries(runs).map(([name, all]) => [name, medians(all)]))
}

export const timed = async (work) => {
  const began = performance.now()
  await work()
  return { ms: performance.now() - began }
}

const format = (value, unit) =>
  `${value.toLocaleString('en-US', { maximumFractionDigits: value < 20 ? 1 : 0 })} ${unit}`

/** Prints a row. The ratio is ours over theirs, or with `asSpeedUp` theirs over ours. */
export const row = (work, ours, { beside, theirs, asSpeedUp = false, unit = 'ms' }) => {
  const ratio = asSpeedUp ? theirs / ours : ours / theirs
  const suffix = asSpeedUp ? '× as fast' : '×'
  const comparison = beside
    ? `${beside}: ${format(theirs, unit)} | ${ratio.toFixed(ratio < 10 ? 2 : 0)}${suffix}`
    : ' | '
  console.log(`| ${work} | ${format(ours, unit)} | ${comparison} |`)
}

export const memoryOf = (pid, field = 'VmRSS') =>
  Number(RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024

/** Calls `act` once the event stream is open, and times until the tasks whose ids it gives stop. */
export const untilStopped = (server, act) =>
  new Promise((resolve, reject) => {
    const over = new AbortController()
    const stopped = new Set()
    let [ids, began] = [null, 0]
    const resolveIfAllStopped = () =>
      ids?.every((id) => stopped.has(id)) &&
      (over.abort(), resolve({ ms: performance.now() - began }))
    void createClient({ baseUrl: server.url, token: server.token }).follow({
      query: { focus: '' },
      signal: over.signal,
      onConnection: async () => {
        began = performance.now()
        ids = [await act().catch(reject)].flat()
        resolveIfAllStopped()
      },
      onEvent: ({ kind, taskId, data }) => {
        if (kind === 'task' && !data.busy && data.status.type !== 'pending') stopped.add(taskId)
        resolveIfAllStopped()
      },
    })
  })

export const manyFiles = () =>
  Object.fromEntries(
    Array.from({ length: 20_000 }, (_, at) => [`d${at % 200}/f${at}.txt`, `${at}\n`]),
  )
