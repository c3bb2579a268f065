import assert from 'node:assert/strict'
import { until } from '@baton/testkit/scratch'
import { pageAt } from '@baton/testkit/browser'
import { startServer } from '@baton/testkit/server'
import { interleaved, row, timed } from '../measure.mjs'

const LINES = 300

const ticker = () => setInterval(() => console.log(`at ${Date.now()}`), 10)

/** Runs in the page, and gives how long each line took to be in the frame that is about to be painted. */
const delays = (count) =>
  new Promise((resolve) => {
    const found = []
    let newest = Date.now()
    new MutationObserver((_, observer) => {
      const times = [...document.querySelector('.feed').textContent.matchAll(/at (\d{13})/g)].map(
        (it) => Number(it[1]),
      )
      found.push(...times.filter((time) => time > newest).map((time) => Date.now() - time))
      newest = Math.max(newest, ...times)
      if (found.length >= count) resolve(found, observer.disconnect())
    }).observe(document.querySelector('.feed'), {
      subtree: true,
      childList: true,
      characterData: true,
    })
  })

export default async () => {
  const server = await startServer({ agents: { ticker }, args: ['--max-agents', '20'] })
  const page = await pageAt(server, '/agents')
  const among = async (agents) => {
    const ids = await Promise.all(Array.from({ length: agents }, () => server.start('ticker')))
    for (const id of ids)
      await until(
        async () => (await server.ok('GET', `/tasks/${id}/activity?limit=1`)).items.length,
      )
    await page.goto(`${server.url}/tasks/${ids[0]}`)
    await page
      .locator('.feed')
      .getByText(/at \d{13}/)
      .first()
      .waitFor()
    const sorted = (await page.evaluate(delays, LINES)).sort((a, b) => a - b)
    const { ms: cancelMs } = await timed(async () =>
      assert.equal((await server.post(ids[0], 'cancel')).busy, false),
    )
    await Promise.all(ids.slice(1).map((id) => server.post(id, 'cancel')))
    return { p95: sorted[Math.floor(sorted.length * 0.95)], cancelMs }
  }
  const { many, one } = await interleaved({ many: () => among(20), one: () => among(1) })
  row('A line to the screen among 20 agents, p95', many.p95, {
    beside: 'one agent',
    theirs: one.p95,
  })
  row('A cancel among them', many.cancelMs, { beside: 'one agent', theirs: one.cancelMs })
}
