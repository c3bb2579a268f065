import * as E from 'fp-ts/lib/Either.js'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { promptsFor, sendReply, sendReplyTo } from '../src/tasks/replies.js'
import { findTask } from '../src/tasks/request.js'
import { asking, fakeClient, ID, task, waiting } from './support/tasks.js'

const permission = waiting('permission', { permissionId: 'p1', detail: 'Run npm test?' })

/** The route and the body of the request that these texts become. */
const sent = async (status, ...texts) => {
  const client = fakeClient()
  await sendReply(client, task(status), texts)()
  return client.calls.flatMap(([route, { body }]) => [route, body])
}

test('each open question is asked, and gets the text in its position', async () => {
  assert.equal(promptsFor(task(asking('A?', 'B?'))), ['A?', 'B?'])
  assert.equal(await sent(asking('A?', 'B?'), 'a', 'b'), [
    'answer',
    { answers: ['a', 'b'], questionId: 'q1' },
  ])
})

test('words without quotes are one answer when there is one question', async () => {
  const [, { answers }] = await sent(asking('Which?'), 'Use', 'PostgreSQL')
  assert.equal(answers, ['Use PostgreSQL'])
})

test('a permission is shown whole, with the replies that it takes', () => {
  const asked = {
    ...{ permissionId: 'p1', agentName: 'lead', tool: 'Bash', folder: '/elsewhere' },
    ...{ detail: `ls${'\n'.repeat(61)}rm\u202e x`, suggestions: ['Bash(rm x)'] },
  }
  assert.equal(promptsFor(task(permission, { permissions: [asked] }))[0].split('\n'), [
    'lead wants to use Bash: ls',
    '⟨60 blank lines⟩',
    'rm⟨U+202E⟩ x',
    'In the folder /elsewhere',
    'Rules: Bash(rm x)',
    'Allow it? Reply yes, always, task RULE, repo RULE, no, or why not.',
  ])
})

test('a reply can make a rule, but a reason that begins with the same word does not', async () => {
  const [, made] = await sent(permission, 'repo Bash(npm test:*)')
  assert.equal(made, { decision: 'repo', reason: null, rule: 'Bash(npm test:*)' })
  assert.is((await sent(permission, 'task is over'))[1].decision, 'deny')
})

for (const [text, decision, reason] of [
  ['y', 'once', null],
  [' YES ', 'once', null],
  ['always', 'task', null],
  ['No', 'deny', null],
  ['', 'deny', null],
  ['yes, but only in src', 'deny', 'yes, but only in src'],
])
  test(`"${text}" decides a permission as ${decision}`, async () => {
    assert.equal(await sent(permission, text), ['decidePermission', { decision, reason }])
  })

test('a blocked or interrupted agent is written to, as a person who types', async () => {
  for (const reason of ['blocked', 'stopped'])
    assert.equal(promptsFor(task(waiting(reason))), [
      'It has stopped. Reply, or press Enter to leave it.',
    ])
  assert.equal(await sent(waiting('blocked'), 'Try', 'this'), [
    'sendMessage',
    { text: 'Try this', when: 'after_turn', expand: true },
  ])
})

test('options are numbered and picked by number, unless a number could also be a label', async () => {
  const offer = (multiple, ...labels) => ({
    multiple,
    options: labels.map((label) => ({ label, description: label === 'Red' ? 'Warm' : '' })),
  })
  const questionOptions = [
    offer(false, 'Red', 'Blue'),
    offer(true, 'A', 'B'),
    offer(false, '2', '4'),
  ]
  const asked = task(asking('Colour?', 'Parts?', 'Spaces?'), { questionOptions })
  assert.equal(promptsFor(asked), [
    'Colour?\n  1. Red: Warm\n  2. Blue',
    'Parts?\n  1. A\n  2. B\n  Choose any, with commas between them.',
    'Spaces?\n  - 2\n  - 4',
  ])
  const client = fakeClient()
  await sendReply(client, asked, [' 2', '2, 1', '2'])()
  await sendReply(client, asked, ['1 2', '3', 'Tabs'])()
  assert.equal(
    client.calls.map(([, { body }]) => body.answers),
    [
      ['Blue', 'B, A', '2'],
      ['1 2', '3', 'Tabs'],
    ],
  )
})

test('nothing is asked where a reply would not help', () => {
  for (const status of [waiting('budget'), { type: 'completed' }])
    assert.equal(promptsFor(task(status)), [])
})

test('a refused token is reported with what to do about it', async () => {
  const client = fakeClient(E.left({ status: 401, detail: 'No.' }))
  const { left } = await sendReply(client, task(asking('A?')), ['a'])()
  assert.match(left.message, 'Set BATON_TOKEN')
})

test('the beginning of an id finds a task only when exactly one has it', async () => {
  const find = (typed, ...ids) =>
    findTask(fakeClient(E.right({ items: ids.map((id) => ({ id })) })), typed)()
  assert.equal(await find('3f2a', ID), E.right({ id: ID }))
  assert.is((await find('3f2a')).left.type, 'failed')
  assert.is((await find('3f2a', ID, '3f2a0000')).left.type, 'usage')
  assert.is((await find(' ', ID)).left.type, 'usage')
})

test('with several questions open, an answer must say which it is for', async () => {
  const options = [{ options: [{ label: 'Yes', description: '' }], multiple: false }]
  const openQuestions = [
    { questionId: 'q1', agentName: 'flow', questions: ['Staging?'], options: [] },
    { questionId: 'q2', agentName: 'flow', questions: ['Production?'], options },
  ]
  const client = fakeClient()
  const reply = (id) =>
    sendReplyTo(client, task(asking('Staging?'), { openQuestions }), ['1'], id)()
  assert.match((await reply()).left.message, /--question[^]*Question q2, from flow:\nProduction\?/)
  assert.match((await reply('q3')).left.message, 'q3 is not open')
  await reply('q2')
  assert.equal(
    client.calls.map(([, { body }]) => body),
    [{ answers: ['Yes'], questionId: 'q2' }],
  )
})

test.run()
