import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { answerKey } from '../src/features/chat/questions.js'
import { answer, aTask, card, overview, reload, running, taskEvent } from './support/story.js'
import { enter, inChat, type } from './support/working.js'

const question = (questionId, questions, options = []) => ({ questionId, questions, options })
const staging = question('q1', ['Deploy to staging?'])
const production = question('q2', ['Deploy to production?'])
const asking = (seq, ...openQuestions) =>
  aTask({ seq, status: { type: 'awaiting_input', ...openQuestions[0] }, openQuestions })
const write = (questionId, text, at = 0, unticks = true) =>
  card('TypedAnswer', { key: answerKey(questionId, at), text, unticks })
const submit = (questionId) => card('SubmittedAnswers', { questionId })
const targetOf = ({ request: { body } }) => [body.questionId, body.when]

test('each open question has its own draft, and an answer goes once to the one it was written under', () => {
  const typed = overview(asking(1, staging, production), write('q1', 'Yes'), write('q2', 'No'))
  const sending = typed.and(submit('q2'))
  assert.equal(sending.request.body, { answers: ['No'], questionId: 'q2' })
  assert.equal(sending.and(submit('q2')).cmds, [])
  const { attention } = sending.and(answer('answer', asking(2, staging))).page
  assert.equal(attention.answers, { 'q1.0': 'Yes' })
})

test('an answer goes nowhere once its question has gone, and outlasts a reload until then', () => {
  const typed = overview(asking(1, staging), write('q1', 'Yes'))
  assert.equal(typed.and(taskEvent(asking(2, production)), submit('q1')).cmds, [])
  assert.equal(
    reload(typed, answer('getTask', asking(1, staging)), submit('q1')).request.body.answers,
    ['Yes'],
  )
})

test('the message box answers the question that was open at its first letter, and no other', () => {
  const begun = overview(asking(1, staging), type('Y'), type('Yes'))
  assert.equal(targetOf(begun.and(enter)), ['q1', undefined])
  assert.equal(targetOf(begun.and(taskEvent(asking(2, production, staging)), enter)), [
    'q1',
    undefined,
  ])
  assert.equal(targetOf(begun.and(taskEvent(asking(2, production)), enter)), [
    undefined,
    'after_turn',
  ])
})

test('a half-typed message stays a message when a question arrives, unless the user makes it the answer', () => {
  const begun = overview(running, type('Also'), taskEvent(asking(4, staging)), type('Also this'))
  assert.equal(targetOf(begun.and(enter)), [undefined, 'after_turn'])
  assert.equal(targetOf(begun.and(inChat('ChoseAnswering', { questionId: 'q1' }), enter)), [
    'q1',
    undefined,
  ])
})

test('a message answers neither of two questions, nor a question of two parts', () => {
  for (const task of [asking(1, staging, production), asking(1, question('q', ['Why?', 'How?']))])
    assert.equal(targetOf(overview(task, type('Yes'), enter)), [undefined, 'after_turn'])
})

const offering = (multiple) =>
  asking(
    1,
    question('q', ['Which?'], [{ options: [{ label: 'Red' }, { label: 'Blue' }], multiple }]),
  )
const tick = (...labels) => card('TickedOptions', { key: answerKey('q', 0), labels })
const answered = (...story) => overview(...story, submit('q'))

test('a choice is one click, unless that would drop what was written', () => {
  const red = card('ChoseAnswer', { questionId: 'q', label: 'Red' })
  assert.equal(overview(offering(false), red).request.body, { answers: ['Red'], questionId: 'q' })
  const { cmds, page } = overview(offering(false), write('q', 'Green'), red)
  assert.equal(cmds, [])
  assert.match(page.attention.action.detail, 'would not send what you have written')
})

test('of a single option and other text, the later is the answer, and one of them is needed', () => {
  const other = write('q', 'Green')
  assert.equal(answered(offering(false), other, tick('Red')).request.body.answers, ['Red'])
  assert.equal(answered(offering(false), tick('Red'), other).request.body.answers, ['Green'])
  const { cmds, page } = answered(offering(false))
  assert.equal(cmds, [])
  assert.match(page.attention.action.detail, 'Choose an option')
})

test('several options and other text make one answer', () => {
  const { request } = answered(offering(true), tick('Red', 'Blue'), write('q', 'Green ', 0, false))
  assert.equal(request.body.answers, ['Red, Blue, Green'])
})

test.run()
