// Why, search, bisect, spending and replays in a real browser.
import * as assert from 'uvu/assert'
import { button, pageAt, lookAt, showTab } from '@baton/testkit/browser'
import { serverSuite } from '@baton/testkit/server'
import { serveRecord } from './support/record.js'

const test = serverSuite('the record in the page')

test('a line leads to its prompts, a hit to its place, a failure to its handoff, and a task to a replay', async () => {
  const config = JSON.stringify({ check: '! grep BAD *.txt', autoCheck: false })
  const { server, finish } = await serveRecord({ files: { '.baton/config.json': config } })
  const landed = await finish({
    THEN: [{ 'code.txt': 'one\n<b>INNER</b>\ntwo\n', SAY: 'A zebra' }],
  })
  await server.post(landed.id, 'merge', { message: 'Inner' })
  const { id } = await finish({ THEN: [{ 'a.txt': 'BAD' }, { 'b.txt': 'b' }] })

  const page = await pageAt(server, `/tasks/${landed.id}/changes`, { bypassCSP: true })
  const answer = page.getByRole('region', { name: 'Why this line is here' })
  await page.locator('td.code', { hasText: '<b>INNER</b>' }).click()
  await answer.getByText('helper wrote it, in handoff 1.').waitFor()
  await lookAt(page, 'why-diff')
  await answer.getByRole('link', { name: 'Every line of this file' }).click()
  await page.getByText('Agents wrote 1 of 3 lines').waitFor()
  await page.reload()
  await button(page, /INNER/).click()
  await answer.getByText('You said').waitFor()
  await lookAt(page, 'why-file')
  await page.goto(
    `${new URL(page.url()).origin}/files/${encodeURIComponent(server.repo)}/code.txt%3A2`,
  )
  await answer.getByText('helper wrote it, in handoff 1.').waitFor()

  await page.keyboard.press('Control+k')
  await page.getByRole('combobox').fill('ZEBR')
  await page.getByRole('option', { name: /^A zebra output/ }).waitFor()
  await page.getByRole('option', { name: 'All hits' }).click()
  await page.getByLabel('Agent').fill('helper')
  await lookAt(page, 'search')
  await page.getByRole('link', { name: /A zebra output/ }).click()
  await page.locator('[data-handoff-index="1"] pre', { hasText: /^A zebra/ }).waitFor()

  await page.goto(`${new URL(page.url()).origin}/tasks/${id}`)
  await showTab(page, 'Bisect')
  await button(page, 'Find the handoff').press('Enter')
  const bisect = page.getByRole('region', { name: 'Bisect' })
  for (const text of ['It first fails after handoff 1.', 'a.txt:BAD'])
    await bisect.getByText(text).waitFor()
  await bisect.locator('td.code', { hasText: 'BAD' }).waitFor()
  await lookAt(page, 'bisect')
  await button(bisect, 'Rewind to before this').click()
  await server.reach(id, 'rewound')

  await page.getByRole('link', { name: 'Replays' }).click()
  await page.getByRole('group', { name: 'Tasks to replay' }).getByRole('checkbox').check()
  await button(page, 'Remove entrant 2').click()
  await page.getByRole('combobox', { name: 'Agent' }).selectOption('writer')
  await page.getByLabel('Ask', { exact: true }).check()
  await lookAt(page, 'replays')
  await button(page, 'Start 1 run').click()
  await page.getByText('1 of 1 (1 weak)').waitFor()
  assert.is(await page.locator('nav [data-task-id]').count(), 2)
  await lookAt(page, 'replay')

  await page.getByRole('link', { name: 'Spending' }).click()
  await page.getByText('An unknown cost for 7 handoffs').waitFor()
  await page.getByRole('rowheader', { name: 'replays' }).waitFor()
  assert.equal(page.faults, [])
})

test.run()
