import assert from 'node:assert/strict'
import { pageAt } from '@baton/testkit/browser'
import { startServer } from '@baton/testkit/server'
import { interleaved, row, timed } from '../measure.mjs'

const serverWith = async (tasks, events) => {
  const server = await startServer({
    agents: {
      printer: {
        provider: 'command',
        command: ['/usr/bin/seq', '-f', 'event %.0f', String(events)],
      },
    },
  })
  for (let at = 1; at < tasks; at++) await server.create(`Task number ${at}`)
  const { id } = await server.reach(await server.start('printer'), 'no_report')
  const page = await pageAt(server, '/agents')
  /** From the start of the navigation until `text` is on the page, on the page's own clock. */
  const open = async (path, text) => {
    await page.goto(server.url + path, { waitUntil: 'commit' })
    const seen = await page.waitForFunction(
      (text) =>
        document.body?.textContent.includes(text) && {
          ms: performance.now(),
          nodes: document.querySelectorAll('*').length,
        },
      text,
    )
    const figures = await seen.jsonValue()
    await page.goto('about:blank')
    return figures
  }
  return {
    task: () => open(`/tasks/${id}`, `event ${events}`),
    board: () => open('/', `Task number ${tasks - 1}`),
    start: async () => {
      await server.run.stop()
      const time = await timed(server.boot)
      assert.equal((await server.task(id)).status.reason, 'no_report')
      return time
    },
  }
}

export default async () => {
  const [large, small] = [await serverWith(10_000, 100_000), await serverWith(100, 100)]
  const works = {
    task: 'Opening a task with 100,000 events',
    board: 'A board of 10,000 tasks',
    start: 'Starting on that store',
  }
  for (const [name, work] of Object.entries(works)) {
    const { many, few } = await interleaved({ many: large[name], few: small[name] })
    row(work, many.ms, { beside: '100', theirs: few.ms })
    if (many.nodes)
      row('Its DOM', many.nodes, { beside: '100', theirs: few.nodes, unit: 'elements' })
  }
}
