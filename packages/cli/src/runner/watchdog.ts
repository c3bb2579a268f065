import { Worker } from 'node:worker_threads'
import { RUNNER_MARK } from '@baton/domain/workflow-protocol'

const BUSY_SECONDS = 10
const HEARTBEAT_MS = 250

/**
 * Runs in a second thread, and measures the processor time used since the main thread's last
 * heartbeat. A node that blocks on a child process uses none, so it may wait as long as it likes.
 */
const WATCHDOG_SOURCE = `
const { heartbeats, line, limit } = require('node:worker_threads').workerData
const used = () => Object.values(process.cpuUsage()).reduce((a, b) => a + b)
let [seen, since] = [-1, used()]
setInterval(() => {
  const now = Atomics.load(heartbeats, 0)
  if (now !== seen) [seen, since] = [now, used()]
  if (process.ppid !== ${process.ppid}) process.kill(process.pid, 'SIGKILL')
  if (used() - since < limit) return
  try { require('node:fs').writeSync(1, line) } finally { process.kill(process.pid, 'SIGKILL') }
}, ${HEARTBEAT_MS})`

/** Ends this process when its code computes without a pause, or when the server is gone. */
export const watchForEndlessLoop = (): void => {
  const heartbeats = new Int32Array(new SharedArrayBuffer(4))
  const error = `it computed for ${BUSY_SECONDS} s without a pause, which looks like an endless loop`
  const line = `${RUNNER_MARK}${JSON.stringify({ type: 'fault', error })}\n`
  setInterval(() => Atomics.add(heartbeats, 0, 1), HEARTBEAT_MS).unref()
  const workerData = { heartbeats, line, limit: BUSY_SECONDS * 1e6 }
  new Worker(WATCHDOG_SOURCE, { eval: true, workerData }).unref()
}
