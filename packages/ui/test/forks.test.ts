import { test } from 'uvu'
import * as assert from 'uvu/assert'
import {
  answer,
  aTask,
  completed,
  focus,
  navigate,
  overview,
  refuse,
  reload,
  running,
  taskEvent,
  tick,
  viewOf,
  visit,
} from './support/story.js'

const forks = viewOf('task')
const draft = { handoffIndex: 1, seq: 4, input: null, agentName: 'coder' }
const opened = overview(completed, forks('ChangedFork', { draft }))
const fork = aTask({ id: 'f', seq: 9, forkedFrom: { taskId: 't', handoffIndex: 1 } })
const comparing = visit('/tasks/f/compare', answer('getTask', fork))
const askedFor = ({ cmds }) => cmds.map(({ route, request }) => `${route} ${request.params.id}`)

test('the form takes the focus when it opens, and not at each edit', () => {
  assert.equal(opened.cmds, [focus('fork-input')])
  assert.equal(opened.and(forks('ChangedFork', { draft: { ...draft, input: 'New' } })).cmds, [])
})

test('a fork is made once, and opens without taking the place of the original', () => {
  const forking = opened.and(forks('SubmittedFork'))
  assert.equal(forking.request.body, { handoffIndex: 1, input: null, agentName: 'coder' })
  assert.equal(forking.and(forks('SubmittedFork')).cmds, [])
  const { page, cmds } = forking.and(answer('forkTask', fork))
  assert.equal([cmds, page.forkDraft, page.task.value], [[navigate('/tasks/f')], null, completed])
})

test('the form outlasts a failure and a reload, with its row open', () => {
  const { page } = reload(opened.and(forks('SubmittedFork'), refuse('forkTask', 'No')))
  assert.equal([page.forkDraft, [...page.expandedEvents]], [draft, [4]])
})

test('comparing loads the original and both diffs, and keeps each in its place', () => {
  assert.equal(askedFor(comparing), ['diff t', 'getTask t', 'diff f'])
  const { page } = comparing.and(
    answer('getTask', completed),
    answer('diff', { files: [] }, ({ params }) => params.id === 'f'),
  )
  assert.equal(
    [page.task.value, page.original.value, page.diffs.map(({ files }) => files.type)],
    [fork, completed, ['loading', 'loaded']],
  )
})

test('a side that changes is reloaded once, at the next tick', () => {
  const ticked = comparing.and(taskEvent(running), taskEvent(completed), tick(1000))
  assert.equal(askedFor(ticked), ['diff t', 'getTask t'])
  assert.equal(ticked.and(tick(2000)).cmds, [])
})

test('a task that is no fork has nothing to load, and a deleted original says so', () => {
  assert.equal(visit('/tasks/t/compare', answer('getTask', completed)).cmds, [])
  assert.is(comparing.and(refuse('getTask', 'No such task')).page.original.detail, 'No such task')
})

test.run()
