import {
  answer,
  ask,
  cancel,
  decides,
  end,
  endExecutor,
  journal,
  message,
  resume,
  runAgent,
  send,
  start,
  startWorkflow,
  steps,
  story,
  wants,
} from '@baton/testkit/story'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { toConversation } from '../src/chat/conversation.js'

const asks = (key, questions, options = []) =>
  journal({ type: 'Asked', step: 0, key, questions, options })
const choices = [{ options: [{ label: 'Yes', description: '' }], multiple: false }]
const two = steps(startWorkflow(), asks('a', ['Staging?'], choices), asks('b', ['Production?']))

const open = ({ task }) => task.openQuestions.map(({ questions }) => questions.join())
const answered = ({ entries }) =>
  entries.flatMap(({ fact: { record } }) =>
    record?.type === 'Answered' ? [[record.key, ...record.answers]] : [],
  )

test('the questions of a workflow and its agents are listed oldest first, and the status keeps the oldest', () => {
  const told = story(
    two,
    runAgent('coder'),
    ask('Drop the table?'),
    end(),
    asks('c', ['Tell them?']),
  )
  assert.equal(open(told), ['Staging?', 'Production?', 'Drop the table?', 'Tell them?'])
  assert.equal(
    told.task.openQuestions.map((it) => it.agentName),
    ['flow', 'flow', 'coder', 'flow'],
  )
  assert.equal([told.task.status.questions, told.task.questionOptions], [['Staging?'], choices])
})

test('an answer or a message goes to the question that it names, while that one is open', () => {
  const { questionId } = story(two).task.openQuestions[1]
  for (const reply of [
    send({ type: 'Answer', answers: ['No'], questionId }),
    message('No', 'lead', { questionId }),
  ]) {
    const told = story(two, reply)
    assert.equal([answered(told), open(told)], [[['b', 'No']], ['Staging?']])
    assert.is(story(two, reply, reply).refusal.kind, 'conflict')
    assert.is(story(start('lead'), reply).refusal.kind, 'conflict')
    // Its step goes on without waiting for the other answer.
    assert.is(story(two, endExecutor('idle'), reply).effects.length, 1)
    assert.is(story(two, reply, endExecutor('idle')).effects.length, 1)
  }
  assert.is(
    story(two, message('No', 'lead', { questionId, when: 'now' })).refusal.kind,
    'malformed',
  )
})

test('a message that names no question answers the only one, and is refused where there are several', () => {
  assert.is(story(two, message('Yes')).refusal.kind, 'conflict')
  assert.equal(answered(story(two, answer('Yes'), message('No'))), [
    ['a', 'Yes'],
    ['b', 'No'],
  ])
  assert.equal(answered(story(two, message('Hello', 'lead', { when: 'after_turn' }))), [])
})

test('one text is not copied into each part of a question', () => {
  const told = story(startWorkflow(), asks('a', ['Staging?', 'Production?']), message('Yes'))
  assert.equal(answered(told), [['a', 'Yes', '']])
})

test('a cancelled run asks its question again when it is resumed', () => {
  const cancelled = steps(startWorkflow(), asks('a', ['Staging?']), endExecutor('idle'), cancel)
  assert.equal(open(story(cancelled)), [])
  const resumed = story(cancelled, resume())
  const { messages, workflowStatus } = toConversation(resumed.state, 0)
  assert.equal(
    [open(resumed), messages.at(-1).text, workflowStatus],
    [['Staging?'], 'Staging?', 'partial'],
  )
})

test('an answer and a decision show the handoff that asked', () => {
  const { state } = story(
    start('lead'),
    ask('Which?'),
    end(),
    answer('This'),
    wants('ls'),
    decides('once'),
  )
  const replies = toConversation(state, 0).messages.filter(({ role }) => role === 'user')
  assert.equal(
    replies.map((it) => [it.kind, it.deliveredTo]),
    [
      ['message', 0],
      ['answer', 0],
      ['decision', 0],
    ],
  )
})

test.run()
