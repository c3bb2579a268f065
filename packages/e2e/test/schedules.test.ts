import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { openSqliteStore } from '@baton/store'
import * as assert from 'uvu/assert'
import { lookAt, pageAt } from '@baton/testkit/browser'
import { addOverdueSchedule } from '@baton/testkit/schedules'
import { read, until } from '@baton/testkit/scratch'
import { runBaton, serverSuite, signalled, startServer } from '@baton/testkit/server'

const test = serverSuite('schedules and notices')

const agents = {
  developer: async ({ say, signal, waitFor }) => (
    signal('began'),
    await waitFor('go'),
    say('All is tidy.')
  ),
  asker: ({ tool }) => tool('ask_user', { questions: ['Which "one"?'] }),
}

test('after downtime it runs once, not again while that run works, and a quiet run needs nobody', async () => {
  const server = await startServer({ agents })
  await server.run.stop()
  const id = await addOverdueSchedule(
    openSqliteStore(join(server.dataDir, 'baton.db')).right,
    server.repo,
    'developer',
  )
  await server.boot()
  await signalled(server, 'began')
  await server.restart('SIGKILL')
  assert.match((await server.send('POST', `/schedules/${id}/run`)).body.detail, 'still at work')
  server.signal('go')
  const { runs, nextRunAt } = await server.ok('GET', `/schedules/${id}`)
  assert.equal(
    [runs.length, nextRunAt],
    [1, `${new Date().getUTCFullYear() + 1}-01-01T00:00:00.000Z`],
  )
  await server.reach(runs[0].taskId, 'completed')

  const again = () => server.send('POST', `/schedules/${id}/run`, {}, { 'idempotency-key': 'k' })
  const [first, second] = [(await again()).body, (await again()).body]
  assert.equal([second.id, second.partOf], [first.id, { kind: 'schedule', id }])
  await server.reach(runs[0].taskId, (it) => it.worktree === null)
  await server.ok('DELETE', `/schedules/${id}`)
  assert.equal(
    [(await server.ok('GET', '/schedules')).items, (await server.all('/tasks')).length],
    [[], 2],
  )

  const refusal = async (fields) =>
    (
      await server.send('POST', '/schedules', {
        cron: '0 7 * * *',
        task: { description: 'x' },
        ...fields,
      })
    ).body.detail
  assert.match(await refusal({ timezone: 'Mars/Olympus' }), 'timezone "Mars/Olympus"')
  assert.match(await refusal({ start: { agentName: 'nobody' } }), 'no agent named "nobody"')
  assert.match(await refusal({ start: { sandbx: true } }), 'Did you mean "start.sandbox"')
})

test('the page and the command add, pause and run one', async () => {
  const server = await startServer({ agents })
  server.signal('go')
  const page = await pageAt(server, '/schedules', { bypassCSP: true })
  await page.getByLabel('What should be done?').fill('Update the <b>packages</b>')
  await page.getByRole('combobox', { name: 'When' }).selectOption('Every week')
  await page.getByLabel('Time zone').fill('Asia/Tokio')
  await page.getByText('timezone "Asia/Tokio" is not').waitFor()
  await page.getByLabel('Time zone').fill('Asia/Tokyo')
  await page.getByText(/Next: Mon.*07:00.*Asia\/Tokyo/).waitFor()
  await page.getByRole('radio', { name: 'Ask' }).check()
  await page.getByRole('button', { name: 'Add the schedule' }).dblclick()
  await page.getByText('Every Monday at 07:00').waitFor()
  await page.getByRole('button', { name: 'Run now' }).click()
  await page.getByRole('list', { name: 'Past runs' }).getByText('Completed').waitFor()
  await lookAt(page, 'schedules')
  await page.getByRole('button', { name: 'Pause' }).click()
  await page.getByText('Paused').waitFor()

  const baton = (...args) => runBaton([...args, '--data-dir', server.dataDir], { cwd: server.repo })
  const wrong = await baton('schedule', '61 * * * *', 'x')
  assert.equal([wrong.code, wrong.stderr.includes('cron "61 * * * *" is not valid')], [2, true])
  const { stdout } = await baton(
    'schedule',
    '30 6 1 1 *',
    'Ask me',
    '--agent',
    'asker',
    '--timezone',
    'UTC',
  )
  const [, short] = /^(\w{8}) .*01-01 06:30 UTC/m.exec(stdout)
  await server.reach((await baton('schedules', '--run', short)).stdout.trim(), 'awaiting_input')
  assert.match(
    (await baton('schedules', '--pause', short)).stdout,
    /paused +\w+ awaiting_input +Ask me\n.*paused +\w+ completed/,
  )
})

test('notify gets a line when a task needs the user or ends, also if the server was killed first', async () => {
  const server = await startServer({ agents })
  await server.reach(await server.start('asker'), 'awaiting_input')
  const command =
    'read -r line; test -e "$SIGNALS/open" || { : > "$SIGNALS/held"; sleep 600; }; printf "%s\\n" "$line" >> "$SIGNALS/told"'
  await runBaton(['notify', command, '--data-dir', server.dataDir])
  assert.is((await server.ok('PUT', '/settings', {})).notify, command)
  const id = await server.start('asker')
  await signalled(server, 'held')
  await server.run.stop('SIGKILL')
  server.signal('open')
  await server.boot()
  const told = () =>
    existsSync(join(server.signals, 'told'))
      ? read(server.signals, 'told').trim().split('\n').map(JSON.parse)
      : []
  await until(() => told().length > 0)
  await server.post(id, 'cancel')
  await until(() => told().length > 1)
  assert.equal(
    told().map(({ event, taskId, status, url }) => [event, taskId, status, url]),
    [
      ['needs_user', id, 'awaiting_input', `${server.url}/tasks/${id}`],
      ['ended', id, 'cancelled', `${server.url}/tasks/${id}`],
    ],
  )
  assert.is(told()[0].detail, 'Which "one"?')
  assert.not.ok('notify' in (await server.ok('PUT', '/settings', { notify: null })))
})

test.run()
