import * as assert from 'uvu/assert'
import { startCluster } from '@baton/testkit/cluster'
import { call, say, startModel } from '@baton/testkit/model'
import { cleanEnvironment } from '@baton/testkit/programs'
import { git, until, writeFiles } from '@baton/testkit/scratch'
import { afterTest, serverSuite, signalled } from '@baton/testkit/server'

const test = serverSuite('working through a worker')

const waitFor = (name) =>
  call('Bash', {
    command: `touch "$SIGNALS/${name}-began"; until [ -e "$SIGNALS/${name}" ]; do sleep 0.05; done`,
  })
const question = {
  question: 'Which bird?',
  header: 'Bird',
  multiSelect: false,
  options: ['Heron', 'Egret'].map((label) => ({ label, description: label })),
}
const isAtRest = (task) => task.status.type === 'waiting' && !task.busy

test('a turn on a worker is steered, asks, is interrupted and is rewound, from either server', async () => {
  const model = await startModel({
    'First, heron': [
      call('Write', { file_path: 'a.txt', content: 'only-in-a-call' }),
      waitFor('first'),
      call('AskUserQuestion', { questions: [question] }),
      say('One.'),
    ],
    'Second, beaver': [call('Write', { file_path: 'b.txt', content: 'b' }), waitFor('second')],
    'Third, crane': [say('Three.')],
  })
  afterTest(model.stop)
  const agents = {
    claude: { provider: 'claude-code', tools: ['Write', 'Bash', 'AskUserQuestion'] },
  }
  const { servers, addWorker, origin } = await startCluster({ agents })
  const [a, b] = servers
  await addWorker('only', [], cleanEnvironment(['claude'], model.url))
  const id = await a.start('claude', { prompt: 'First, heron', model: 'haiku' })

  await signalled(a, 'first-began')
  await b.post(id, 'messages', { text: 'Not that file, otter', when: 'now' })
  // The worker learns of the message from its next heartbeat, which is the second from now at the latest.
  for (let beats = 0; beats < 2; beats++) {
    const seen = async () => (await b.all('/workers'))[0].lastSeen
    const before = await seen()
    await until(async () => (await seen()) !== before)
  }
  a.signal('first')
  const { questionOptions } = await b.reach(id, 'awaiting_input')
  assert.equal(
    questionOptions[0].options.map(({ label }) => label),
    ['Heron', 'Egret'],
  )
  await b.post(id, 'answers', { answers: ['Egret'] })
  const [first] = (await a.reach(id, isAtRest)).agentChain
  assert.equal(
    [first.turns.length, first.model, first.followUps.map(({ reason }) => reason)],
    [1, 'haiku', ['steer', 'answers']],
  )

  await a.post(id, 'messages', { text: 'Second, beaver' })
  await signalled(a, 'second-began')
  assert.is((await b.post(id, 'interrupt')).status.reason, 'stopped')
  const attach = await a.send('POST', `/tasks/${id}/attach`, {})
  assert.equal([attach.status, /workers/.test(attach.body.detail)], [422, true])

  await b.post(id, 'rewind', { handoffIndex: 1 })
  await a.post(id, 'messages', { text: 'Third, crane' })
  await a.reach(id, 'no_report')
  const sent = model.bodies.findLast((body) => body.includes('crane'))
  assert.equal(
    ['only-in-a-call', 'otter', 'beaver'].map((word) => sent.split(word).length - 1),
    [1, 1, 0],
  )
  await b.post(id, 'merge')
  assert.equal(git(origin, 'ls-tree', '--name-only', 'main').split('\n'), [
    '.baton',
    'README.md',
    'a.txt',
  ])
})

test('on a worker, a rule answers a prompt, and a sandbox confines the setup and the agent', async () => {
  const model = await startModel({
    'By rule, heron': [
      call('Bash', { command: 'node -e 1' }),
      call('Bash', { command: 'node -e 2' }),
      say('Ran.'),
    ],
    'Confined, otter': [call('Bash', { command: 'sh try.sh' }), say('Tried.')],
  })
  afterTest(model.stop)
  const files = {
    '.baton/config.json': JSON.stringify({ setup: 'cat ~/.ssh/key > setup.txt; true' }),
    'try.sh': 'cat setup.txt ~/.ssh/key > seen.txt; echo "token=$BATON_TOKEN" >> seen.txt',
  }
  const agents = { claude: { provider: 'claude-code' } }
  const { servers, addWorker, origin } = await startCluster({ agents, files })
  const [a, b] = servers
  const env = cleanEnvironment(['claude'], model.url)
  writeFiles(env.HOME, { '.ssh/key': 'private\n' })
  await addWorker('only', [], env)

  const asking = await a.start('claude', { prompt: 'By rule, heron' })
  const [{ permissionId }] = (await a.reach(asking, 'permission')).permissions
  await b.post(asking, `permissions/${permissionId}`, { decision: 'repo', rule: 'Bash(node -e:*)' })
  await a.reach(asking, 'no_report')
  assert.equal(
    (await a.ok('GET', '/rules')).items.map(({ rule, uses }) => [rule, uses]),
    [['Bash(node -e:*)', 1]],
  )

  const confined = await b.start('claude', { prompt: 'Confined, otter', sandbox: true })
  await b.reach(confined, 'no_report')
  await a.post(confined, 'merge')
  assert.is(git(origin, 'show', 'main:seen.txt'), 'token=')
})

test.run()
