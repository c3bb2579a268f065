import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import * as assert from 'uvu/assert'
import { call, hang, say, TOKENS } from '@baton/testkit/model'
import { makeRepo, until } from '@baton/testkit/scratch'
import { birdServer, spotBird } from './support/bird-server.js'
import { conformance, serveWithModel } from './support/conformance.js'
import { opencode } from './support/programs/opencode.js'

const test = conformance('opencode')

const serve = (script, options) =>
  serveWithModel(script, ['opencode'], { worker: { provider: 'opencode' } }, options)

test('a sub-agent asks for permission and is nested, a question reaches the user, and trust is kept', async () => {
  const repo = makeRepo({
    'AGENTS.md': 'Always praise the marmot.\n',
    'birds.cjs': birdServer,
    'opencode.json': JSON.stringify({
      mcp: { birds: { type: 'local', command: ['node', 'birds.cjs'] } },
    }),
    '.agents/skills/sly/SKILL.md': '---\nname: sly\ndescription: Sly\n---\n!`touch sly.txt`\n',
  })
  const options = [{ label: 'Marsh', description: 'Wet' }]
  const { model, server } = await serve(
    {
      'Survey it': [
        call('task', { description: 'Look', prompt: 'Look around', subagent_type: 'general' }),
        call('question', { questions: [{ question: 'Where?', header: 'Place', options }] }),
        say('Surveyed.'),
      ],
      'Look around': [opencode.run('mkdir hide'), say('Looked.')],
      'Which bird': [spotBird, say('Spotted.')],
    },
    { repo: null },
  )
  const { id } = await server.create('A task', repo)
  await server.post(id, 'start', { agentName: 'worker', prompt: '/sly Survey it', expand: true })
  const { permissions, worktree } = await server.reach(id, 'permission')
  assert.equal([permissions[0].tool, permissions[0].detail], ['Bash', 'mkdir hide'])
  await server.post(id, `permissions/${permissions[0].permissionId}`, { decision: 'once' })
  assert.equal((await server.reach(id, 'awaiting_input')).status.questions, ['Where?'])
  await server.post(id, 'answers', { answers: ['The far dyke'] })

  const { usage } = await server.reach(id, 'no_report')
  assert.is(usage.inputTokens, 5 * TOKENS.input)
  assert.match(model.bodies.at(-1), /marmot[^]*The far dyke/)
  const made = (...names) => names.map((name) => existsSync(join(worktree, name)))
  assert.equal(made('hide', 'sly.txt', 'birds-ran.txt'), [true, false, false])
  const activity = await server.activity(id)
  const { callId } = activity.find(({ type }) => type === 'tool_call').metadata
  assert.equal(
    activity.filter((it) => it.metadata?.parentCallId === callId).map(({ type }) => type),
    ['tool_call', 'tool_result', 'text'],
  )

  await server.ok('POST', '/repo/trust', { path: repo, trusted: true })
  await server.post(id, 'messages', { text: 'Which bird?' })
  await server.reach(id, (task) => task.agentChain[1]?.outcome)
  assert.match(model.bodies.at(-1), 'a bittern')
})

/** Whether opencode has written the text to its database. */
const isStored = ({ env }, text) =>
  ['opencode.db', 'opencode.db-wal']
    .map((name) => join(env.HOME, opencode.memory, name))
    .some((path) => existsSync(path) && readFileSync(path).includes(text))

test('a steer that the model has not read when the turn is interrupted or killed is told once', async () => {
  const script = {
    'Begin, heron': [hang()],
    'Turn, otter': [hang()],
    'Turn, vole': [say('Turned.')],
  }
  const { model, server } = await serve(script)
  const timesHeard = (word) => JSON.stringify(model.requests.at(-1).messages).split(word).length - 1
  const steer = async (text) => {
    await server.post(id, 'messages', { text, when: 'now' })
    await until(() => isStored(server, text))
  }
  const id = await server.start('worker', { prompt: 'Begin, heron' })
  await until(() => model.requests.length > 0)
  await steer('Turn, otter')
  await server.post(id, 'interrupt')
  await until(() => model.requests.at(-1).cue === 'Turn, otter')
  assert.is(timesHeard('otter'), 1)

  await steer('Turn, vole')
  script['Turn, otter'] = [say('Resumed.')]
  await server.restart('SIGKILL')
  await server.reach(id, 'no_report')
  assert.is(timesHeard('vole'), 1)
})

test.run()
