// A day's work with each real program: steering, rewinding, the user's own set-up, and the terminal.
//
// Besides `name`, `write` and `run`, a program in `programs/` describes itself with:
//   can        the capabilities that it must declare
//   pick       { model, effort, sent }: a choice, and patterns that the model's request then matches
//   rulesFile  the file of instructions that it reads from a repository
//   command    { files, name, sent }: a command or skill, and text that it gives the model
//   think      (text, reply) => that reply, with thinking before it
//   todo       (title) => the replies that make a to-do list with that item
//   exitCodes  whether it reports a command's exit code
//   settings   its files of settings, from the home folder, which must never change
//   headless   (argv, prompt) => the same command with no terminal; a null argv begins a conversation
import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import * as assert from 'uvu/assert'
import { say } from '@baton/testkit/model'
import { git, makeRepo, read, until, writeFiles } from '@baton/testkit/scratch'

const WAIT = `const fs = require('fs'), name = process.argv[2]
fs.writeFileSync(name + '-began.signal', '')
setInterval(() => fs.existsSync(name + '.signal') && process.exit(), 20)
`
const FAIL = `console.log('it went' + ' wrong'); process.exit(3)\n`
const PICTURE =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=='

const repoWith = (files = {}) =>
  makeRepo({ '.gitignore': '*.signal\n', 'wait.cjs': WAIT, 'fail.cjs': FAIL, ...files })

const timesIn = (text, word) => text.split(word).length - 1
const has = (folder, ...names) => names.map((name) => existsSync(join(folder, name)))
const isAtRest = (task) => task.status.type === 'waiting' && !task.busy

/** Adds the journeys to a program's suite. `serve(script, fields, options)` gives its model and server. */
export const workingJourneys = (test, provider, program, serveAgent) => {
  const { write, run, can } = program

  const serve = async (script, repo) => {
    const { model, server } = await serveAgent(
      script,
      { tools: ['Write', 'Bash(node:*)'] },
      { repo },
    )
    /** The latest request of a conversation, as opposed to one for a title. */
    const lastSent = (cue) =>
      model.bodies.findLast((body) => body.includes(cue) && body.includes('report_completion'))
    const tell = async (id, text, more = {}) => {
      await server.post(id, 'messages', { text, ...more })
      return server.reach(id, (task) => isAtRest(task) && task.pendingMessages.length === 0)
    }
    const settings = () =>
      program.settings.map((name) => {
        const path = join(server.env.HOME, name)
        return existsSync(path) ? read(path) : null
      })
    return { model, server, lastSent, tell, settings }
  }

  test('a message joins the turn or waits, is told once, and an interrupt keeps the rest', async () => {
    const { server, lastSent, tell, settings } = await serve(
      {
        'Begin, heron': [run('node wait.cjs first'), say('Turned.')],
        'Wait, lynx': [write('kept.txt', 'kept'), run('node wait.cjs second'), say('Too late.')],
        'Go on, stoat': [say('Going on.')],
      },
      repoWith(),
    )
    const settingsBefore = settings()
    const { programs } = await server.ok('GET', '/server')
    assert.equal(programs.find((it) => it.provider === provider).can, can)

    const id = await server.start('worker', { prompt: 'Begin, heron' })
    const { worktree } = await server.reach(id, (task) => task.worktree)
    await until(() => has(worktree, 'first-began.signal')[0])
    await server.post(id, 'messages', { text: 'Not that file, otter', when: 'now' })
    await server.post(id, 'messages', { text: 'Later, walrus' })
    const { pendingMessages } = await server.post(id, 'messages', { text: 'Never, badger' })
    const [edited, withdrawn] = pendingMessages.filter(({ steers }) => steers === null)
    await server.ok('PUT', `/tasks/${id}/messages/${edited.seq}`, { text: 'Later, puffin' })
    await server.ok('DELETE', `/tasks/${id}/messages/${withdrawn.seq}`)
    writeFiles(worktree, { 'first.signal': '' })

    const steered = await server.reach(id, (it) => isAtRest(it) && it.pendingMessages.length === 0)
    const words = ['otter', 'puffin', 'walrus', 'badger']
    const prompts = steered.agentChain.flatMap((it) => [it, ...it.followUps])
    const onRecord = prompts.map(({ input }) => input).join('\n')
    for (const text of [onRecord, lastSent('puffin')])
      assert.equal(
        words.map((word) => timesIn(text, word)),
        [1, 1, 0, 0],
      )
    assert.is(prompts.find(({ input }) => input.includes('otter')).reason, 'steer')
    const turns = steered.agentChain.flatMap((it) => it.turns)
    const joinedFirstTurn = prompts.find(({ reason }) => reason === 'steer').at < turns[0].endedAt
    assert.is(joinedFirstTurn, can.steer)

    await server.post(id, 'messages', { text: 'Wait, lynx' })
    await until(() => has(worktree, 'second-began.signal')[0])
    const { status, agentChain } = await server.post(id, 'interrupt')
    assert.equal([status.reason, agentChain.at(-1).interrupted], ['stopped', true])
    assert.is(read(worktree, 'kept.txt').trim(), 'kept')

    const last = (await tell(id, 'Go on, stoat')).agentChain.at(-1)
    assert.equal([last.input, last.followUps, last.output], ['Go on, stoat', [], 'Going on.'])
    assert.equal(
      ['heron', 'lynx'].map((word) => timesIn(lastSent('stoat'), word)),
      [1, 1],
    )
    assert.equal(settings(), settingsBefore)
  })

  test('a model is picked, and a rewind or a fork remembers exactly what came before', async () => {
    const {
      model: scripted,
      server,
      lastSent,
      tell,
    } = await serve(
      {
        'First, heron': [write('a.txt', 'only-in-a-call'), say('One.')],
        'Second, beaver': [write('b.txt', 'b'), say('Two.')],
        'Third, crane': [say('Three.')],
        'Fourth, dingo': [say('Four.')],
        'Fifth, egret': [say('Five.')],
      },
      repoWith(),
    )
    const heard = (cue) =>
      ['heron', 'only-in-a-call', 'beaver', 'crane'].map((word) => lastSent(cue).includes(word))
    const id = await server.start('worker', { prompt: 'First, heron' })
    const { worktree, seq } = await server.reach(id, isAtRest)

    const { model, effort, sent } = program.pick
    const { items } = await server.ok('GET', `/providers/${provider}/models`)
    const listed = items.find((it) => it.id === model)
    assert.ok(listed && (effort === null || listed.efforts.includes(effort)), JSON.stringify(items))
    for (const wrong of [{ model: 'no-such-model' }, { model, effort: 'no-such-effort' }]) {
      const refused = await server.send('POST', `/tasks/${id}/messages`, { text: 'No', ...wrong })
      assert.equal([refused.status, /no-such-/.test(refused.body.detail)], [422, true])
    }
    assert.is((await server.history(id)).filter((it) => it.seq > seq).length, 0)

    const [, second] = (await tell(id, 'Second, beaver', { model, effort })).agentChain
    assert.equal(
      [second.model, effort && second.effort, second.input],
      [model, effort, 'Second, beaver'],
    )
    for (const pattern of sent) assert.match(lastSent('beaver'), pattern)

    const rewound = await server.post(id, 'rewind', { handoffIndex: 1 })
    assert.equal(
      [rewound.status.reason, rewound.rewind.prompt, has(worktree, 'a.txt', 'b.txt')],
      ['rewound', 'Second, beaver', [true, false]],
    )
    const { agentChain } = await tell(id, 'Third, crane')
    assert.equal(
      agentChain.map((it) => it.rewound),
      [false, true, false],
    )
    assert.equal(heard('crane'), [true, can.rewind, false, true])

    const fork = await server.post(id, 'fork', { handoffIndex: 2, input: 'Fourth, dingo' })
    await server.reach(fork.id, isAtRest)
    assert.equal(heard('dingo'), [true, can.rewind, false, false])

    await server.ok('DELETE', `/tasks/${id}/rewind`)
    assert.equal(has(worktree, 'a.txt', 'b.txt'), [true, true])
    await tell(id, 'Fifth, egret', { model: null, effort: null })
    assert.is(scripted.requests.at(-1).model, scripted.requests[0].model)
    assert.equal(heard('egret').toSpliced(1, 1), [true, true, false])
  })

  test("the user's set-up works, only typed text is expanded, and the activity is worth reading", async () => {
    const { command, rulesFile, think, todo } = program
    const files = { [rulesFile]: 'Always praise the marmot.\n', 'docs/a.txt': 'words-of-a\n' }
    const { server, lastSent, tell } = await serve(
      {
        'Plain, heron': [
          ...todo('Feed the heron'),
          think('Which file is it?', write('docs/new.txt', 'a new line')),
          run('node fail.cjs'),
          say('Done so.'),
        ],
        'Typed, ibis': [say('Seen.')],
        [command.sent]: [say('Commanded.')],
      },
      repoWith({ ...files, ...command.files }),
    )
    const id = await server.start('worker', { prompt: `/${command.name} Plain, heron @docs/a.txt` })
    await server.reach(id, isAtRest)
    assert.equal(
      ['marmot', 'words-of-a', command.sent].map((text) => lastSent('heron').includes(text)),
      [true, false, false],
    )

    const activity = await server.activity(id)
    const ofType = (type) => activity.filter((it) => it.type === type)
    assert.is(
      ofType('thinking')
        .map((it) => it.content)
        .join(''),
      'Which file is it?',
    )
    assert.equal(
      ofType('todo')
        .at(-1)
        .metadata.todos.map((it) => it.title),
      ['Feed the heron'],
    )
    const edit = ofType('tool_call').find((it) => it.metadata.patch).metadata
    assert.equal(
      [edit.path, edit.patch.split('\n').includes('+a new line')],
      ['docs/new.txt', true],
    )
    const { metadata } = ofType('tool_result').find((it) => it.content.includes('it went wrong'))
    assert.is(metadata.exitCode, program.exitCodes ? 3 : undefined)
    const { used, size } = ofType('usage').findLast((it) => it.metadata.context).metadata.context
    assert.ok(used > 0 && size > used)

    await server.ok(
      'POST',
      `/tasks/${id}/attachments?filename=shot.png`,
      Buffer.from(PICTURE, 'base64'),
    )
    await tell(id, 'Typed, ibis: see @docs/a.txt', { expand: true })
    assert.match(lastSent('ibis'), 'words-of-a')
    assert.match(lastSent('ibis'), /image\/(png|jpeg)/)

    const { items } = await server.ok('GET', `/tasks/${id}/commands`)
    assert.ok(
      items.some(({ name }) => name === command.name),
      JSON.stringify(items),
    )
    const { agentChain } = await tell(id, `/${command.name} now`, { expand: true })
    assert.equal(
      [agentChain.at(-1).input, agentChain.at(-1).output],
      [`/${command.name} now`, 'Commanded.'],
    )
  })

  test('a conversation comes from the terminal, goes back there, and stays on record', async () => {
    const repo = repoWith()
    const { server, lastSent, tell } = await serve(
      {
        'Outside, heron': [say('Said outside.')],
        'Inside, ibis': [say('Said inside.')],
        'Attached, jackal': [say('Said attached.')],
        'Back, koala': [say('Said back.')],
      },
      repo,
    )
    const inTerminal = (argv, cwd, prompt) => {
      const [name, ...args] = program.headless(argv, prompt)
      const running = promisify(execFile)(name, args, { cwd, env: { ...server.env, PWD: cwd } })
      running.child.stdin.end()
      return running
    }
    await inTerminal(null, repo, 'Outside, heron')
    writeFiles(repo, { 'draft.txt': 'uncommitted' })
    const sessions = await server.ok('GET', '/sessions')
    assert.equal([sessions.items.map((it) => it.provider), sessions.skipped], [[provider], []])
    const [{ sessionId }] = sessions.items

    const unknown = await server.send('POST', '/tasks/adopt', { provider, sessionId: '../nothing' })
    assert.equal([unknown.status, (await server.all('/tasks')).length], [422, 0])
    const adopted = await server.ok('POST', '/tasks/adopt', {
      provider,
      sessionId,
      agentName: 'worker',
    })
    const { id, worktree } = adopted
    assert.equal(
      [adopted.status.type, adopted.agentChain.map((it) => it.output), read(worktree, 'draft.txt')],
      ['waiting', ['Said outside.'], 'uncommitted'],
    )
    assert.match(adopted.agentChain[0].input, 'Outside, heron')
    await tell(id, 'Inside, ibis')
    assert.match(lastSent('ibis'), /heron[^]*Said outside/)

    const { argv, cwd } = await server.post(id, 'attach')
    await inTerminal(argv, cwd, 'Attached, jackal')
    writeFiles(cwd, { 'there.txt': 'made in the terminal' })
    const visit = (await server.ok('DELETE', `/tasks/${id}/attach`)).agentChain.at(-1)
    assert.equal([visit.inTerminal, visit.output, visit.followUps], [true, 'Said attached.', []])
    const { files } = await server.ok('GET', `/tasks/${id}/diff?handoffIndex=2`)
    assert.equal(
      files.map(({ path }) => path),
      ['there.txt'],
    )
    await tell(id, 'Back, koala')
    assert.match(lastSent('koala'), /heron[^]*ibis[^]*jackal/)

    const again = await server.ok('POST', '/tasks/adopt', { provider, sessionId })
    assert.is(again.agentChain.length, 1, 'the original conversation is as it was')
    assert.is(git(repo, 'status', '--porcelain'), '?? draft.txt')
  })
}
