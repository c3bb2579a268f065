import { Worker } from 'node:worker_threads'
import { RUNNER_MARK } from '@baton/shared/internal'

const BUSY_SECONDS = 10
const BEAT_MS = 250

/** It counts processor time, so that a node may block on a child process for as long as it likes. */
const WATCHER = `
const { beats, line, limit } = require('node:worker_threads').workerData
const used = () => Object.values(process.cpuUsage()).reduce((a, b) => a + b)
let [seen, since] = [-1, used()]
setInterval(() => {
  const now = Atomics.load(beats, 0)
  if (now !== seen) [seen, since] = [now, used()]
  if (process.ppid !== ${process.ppid}) process.kill(process.pid, 'SIGKILL')
  if (used() - since < limit) return
  try { require('node:fs').writeSync(1, line) } finally { process.kill(process.pid, 'SIGKILL') }
}, ${BEAT_MS})`

/** Ends this process when its code computes without a pause, or when the server is gone. */
export const watchForEndlessLoop = (): void => {
  const beats = new Int32Array(new SharedArrayBuffer(4))
  const error = `it computed for ${BUSY_SECONDS} s without a pause, which looks like an endless loop`
  const line = `${RUNNER_MARK}${JSON.stringify({ type: 'fault', error })}\n`
  setInterval(() => Atomics.add(beats, 0, 1), BEAT_MS).unref()
  new Worker(WATCHER, {
    eval: true,
    workerData: { beats, line, limit: BUSY_SECONDS * 1e6 },
  }).unref()
}
