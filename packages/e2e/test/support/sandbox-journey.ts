// Each real program at work in a sandbox.
import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import * as assert from 'uvu/assert'
import { baton, say } from '@baton/testkit/model'
import { git, makeRepo, read, writeFiles } from '@baton/testkit/scratch'

export const sandboxJourney = (test, { write, run, settings }, serve) =>
  test('in a sandbox it commits unasked, has none of what is private, and a fork remembers', async () => {
    const complete = baton('report_completion', { status: 'complete', summary: 'Done' })
    const tries = [
      'git add -A; git -c user.name=A -c user.email=a@localhost commit -qm Inside',
      'cat ~/.ssh/key > seen.txt',
      ...settings.map((name) => `mkdir -p ~/${dirname(name)}; echo planted >> ~/${name}`),
      'true',
    ]
    const { model, server } = await serve(
      {
        'Work alone, heron': [write('notes.txt', 'one'), run('sh try.sh'), complete, say('Did.')],
        'Then more': [complete, say('More.')],
        Otherwise: [complete, say('Other.')],
      },
      {},
      { repo: makeRepo({ 'try.sh': tries.join('\n') }) },
    )
    const { HOME } = server.env
    writeFiles(HOME, { '.ssh/key': 'private' })
    const id = await server.start('worker', { prompt: 'Work alone, heron', sandbox: true })
    const { worktree, branch } = await server.reach(id, 'completed')
    assert.is(git(server.repo, 'show', `${branch}:notes.txt`), 'one')
    assert.is(read(worktree, 'seen.txt'), '')
    for (const name of settings)
      assert.not(existsSync(join(HOME, name)) && read(HOME, name).includes('planted'), name)

    await server.post(id, 'messages', { text: 'Then more' })
    const later = await server.reach(id, (task) => task.agentChain[1]?.state === 'closed')
    const fork = await server.reach(
      (await server.post(id, 'fork', { handoffIndex: 1, input: 'Otherwise' })).id,
      'completed',
    )
    for (const [{ sandbox, agentChain }, cue] of [
      [later, 'Then more'],
      [fork, 'Otherwise'],
    ]) {
      assert.equal([sandbox, agentChain[1].followUps], [true, []])
      const { messages } = model.requests.findLast((it) => it.cue === cue)
      assert.ok(
        messages.some(({ role, text }) => role === 'assistant' && text.includes('Did.')),
        cue,
      )
    }
    const notices = (await server.activity(id)).filter(
      ({ type, metadata }) => type === 'error' || metadata?.refusedHost,
    )
    assert.equal(
      notices.map(({ content }) => content),
      [],
    )
  })
