// Prompts and rules, with real programs and a scripted model.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import * as assert from 'uvu/assert'
import { button, lookAt, pageAt, showsStatus } from '@baton/testkit/browser'
import { call, say } from '@baton/testkit/model'
import { git, makeRepo, tempFolder, writeFiles } from '@baton/testkit/scratch'
import { runBaton, serverSuite } from '@baton/testkit/server'
import { complete, serveWithModel } from './support/conformance.js'
import { claude } from './support/programs/claude.js'

const test = serverSuite('permissions')

const decisionsOf = async (server, id) =>
  (await server.history(id))
    .filter(({ eventType }) => eventType === 'permission_decided')
    .map(({ data }) => [data.decision, data.by, data.rule])

test('what was allowed in the worktree is asked again in another folder, which the prompt names', async () => {
  const outside = writeFiles(tempFolder(), { 'build/kept': '' })
  const remove = (workdir) => call('exec_command', { cmd: 'rm -r build', workdir })
  const { server } = await serveWithModel(
    { 'A task': [remove(), remove(outside), complete, say('Done.')] },
    ['codex'],
    { worker: { provider: 'codex' } },
  )
  for (const rule of [undefined, 'Bash(rm -r build)']) {
    const id = await server.start('worker')
    const { permissions, worktree } = await server.reach(id, 'permission')
    assert.equal(
      [permissions[0].folder, permissions[0].suggestions],
      [worktree, ['Bash(rm -r build)']],
    )
    await server.post(id, `permissions/${permissions[0].permissionId}`, { decision: 'task', rule })
    await server.reach(id, (task) => task.permissions[0]?.folder === outside)
    assert.ok(existsSync(join(outside, 'build/kept')))
    await server.post(id, 'cancel')
  }
})

test('in the page an answer is for one prompt, nothing is out of sight, and a rule lasts', async () => {
  const both =
    (...replies) =>
    () => ({ toolCalls: replies.flatMap((it) => it().toolCalls) })
  const outside = join(tempFolder(), 'notes.md')
  const { server } = await serveWithModel(
    {
      'A task': [
        both(
          claude.run('node mark.cjs a'),
          claude.run(`node mark.cjs b${'\n'.repeat(61)}node mark.cjs c`),
        ),
        claude.write(outside, 'A new line\n'),
        claude.run('node mark.cjs d'),
        complete,
        say('Done.'),
      ],
      'Once more': [
        claude.run('node mark.cjs e 2>&1 | tail -5'),
        claude.run('node mark.cjs f && git push'),
      ],
    },
    ['claude'],
    {},
    { repo: makeRepo({ 'mark.cjs': "require('fs').writeFileSync(process.argv[2], '')" }) },
  )
  const id = await server.start('developer')
  const page = await pageAt(server, `/tasks/${id}`)
  const card = page.getByRole('form', { name: /^developer wants to use/ })
  const reason = card.getByLabel('Reason, if you deny')
  await card.getByText("Runs in the task's worktree").waitFor()
  await reason.fill('For the first only')
  await button(card, 'Allow once').dblclick({ delay: 150 })
  await card.getByText(/⟨60 blank lines⟩\s+node mark.cjs c/).waitFor()
  assert.equal([await reason.inputValue(), (await decisionsOf(server, id)).length], ['', 1])
  await lookAt(page, 'permission-command')
  await button(card, 'Deny').click()
  await card.getByText('A new line').waitFor()
  await lookAt(page, 'permission-edit')
  await button(card, 'Deny').click()

  await card.locator('pre', { hasText: 'node mark.cjs d' }).waitFor()
  await card.getByLabel('Rule for next time').fill('node mark.cjs')
  await button(card, 'Allow in this repository').click()
  await card.getByText('is not a rule').waitFor()
  await card.getByLabel('Rule for next time').fill('Bash(node mark.cjs:*)')
  await button(card, 'Allow in this repository').click()
  await showsStatus(page, 'completed')
  const { worktree } = await server.task(id)
  assert.is(git(worktree, 'status', '--short', '--ignored'), '?? a\n?? d')

  await server.restart('SIGKILL')
  const next = await server.start('developer', { prompt: 'Once more' })
  const [asked] = (await server.reach(next, 'permission')).permissions
  assert.equal(asked.suggestions, ['Bash(git push)', 'Bash(git push:*)', 'Bash(git:*)'])
  assert.equal(await decisionsOf(server, next), [['once', 'rule', 'Bash(node mark.cjs:*)']])
  const baton = async (...args) =>
    (await runBaton([...args, '--data-dir', server.dataDir], { cwd: server.repo })).stdout
  assert.match(await baton('rules'), /\s1\s.*Bash\(node mark.cjs:\*\)/)
  assert.is(await baton('access', id, 'unrestricted'), 'unrestricted\n')
  await page.locator('.access.unrestricted').waitFor()

  await page.getByRole('link', { name: 'Rules', exact: true }).click()
  await page.getByText('Used 1 time').waitFor()
  await lookAt(page, 'permission-rules')
  await button(page, 'Remove Bash(node mark.cjs:*)').click()
  await page.getByText('There is no rule yet.').waitFor()
  assert.equal(page.faults, [])
})

test.run()
