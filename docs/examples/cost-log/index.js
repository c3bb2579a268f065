// A service of its own that prints a line for each handoff that has closed, and for each task that ends.
// Install the tarball of @baton/shared here, then run it with BATON_URL and BATON_TOKEN.
import { createClient } from '@baton/shared'

const baton = createClient({
  baseUrl: process.env.BATON_URL ?? 'http://127.0.0.1:4870',
  token: process.env.BATON_TOKEN ?? '',
})
const stop = new AbortController()
const told = new Set()

/** @param {string} key @param {string} line */
const tellOnce = (key, line) => {
  if (!told.has(key)) console.log(line)
  told.add(key)
}

process.once('SIGTERM', () => stop.abort())

// Each event has been decoded. `after: 0` begins with the past, and a restart of Baton leaves no gap.
await baton.follow({
  after: 0,
  signal: stop.signal,
  onConnection: (connection) =>
    connection.type === 'refused' && console.error(connection.problem.detail),
  onEvent: (event) => {
    if (event.kind === 'handoff' && event.data.record.outcome) {
      const { agentName, outcome, usage } = event.data.record
      tellOnce(
        `${event.taskId} ${event.data.handoffIndex}`,
        `${agentName} ${outcome}, cost ${usage.costUsd ?? 'unknown'}`,
      )
    }
    if (event.kind === 'task' && event.data.status.type === 'completed')
      tellOnce(event.taskId, `Completed: ${event.data.description}`)
  },
})
