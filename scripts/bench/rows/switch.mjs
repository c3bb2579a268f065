import { pageAt } from '@baton/testkit/browser'
import { startServer } from '@baton/testkit/server'
import { interleaved, row } from '../measure.mjs'

const TASKS = 1000
/** One for each round, since a click on a task that the page has had open could cost less. */
const TALKED_TO = 10

/** Runs in the page. Gives the time from a click on the task, or else from the navigation, until its reply is there. */
const untilShown = ({ id, clicks }) =>
  new Promise((resolve) => {
    const began = clicks ? performance.now() : 0
    const look = () =>
      document.querySelector('.feed')?.textContent.includes(`The reply of ${id}`) &&
      resolve({ ms: performance.now() - began })
    new MutationObserver(look).observe(document, {
      subtree: true,
      childList: true,
      characterData: true,
    })
    if (clicks) document.getElementById(`task-${id}`).click()
    look()
  })

export default async () => {
  const command = ['sh', '-c', 'echo "The reply of $BATON_TASK_ID"']
  const server = await startServer({ agents: { talker: { provider: 'command', command } } })
  for (let at = TALKED_TO; at < TASKS; at++) await server.create(`Task number ${at}`)
  const ids = []
  while (ids.length < TALKED_TO)
    ids.push((await server.reach(await server.start('talker'), 'no_report')).id)
  const page = await pageAt(server, '/agents')
  await page.locator('.task-row').first().waitFor()
  const load = async (id) => {
    await page.goto('about:blank')
    await page.goto(`${server.url}/tasks/${id}`, { waitUntil: 'commit' })
    return page.evaluate(untilShown, { id, clicks: false })
  }
  let round = 0
  const { afresh, click } = await interleaved({
    afresh: () => load(ids[round++ % TALKED_TO]),
    click: async () => {
      await page.locator('.task-row').nth(TALKED_TO).waitFor()
      await page.evaluate(() => new Promise(requestIdleCallback))
      return page.evaluate(untilShown, { id: ids[round % TALKED_TO], clicks: true })
    },
  })
  row('From a click in the side list to a transcript, among 1,000 tasks', click.ms, {
    beside: 'loading that page afresh',
    theirs: afresh.ms,
  })
}
