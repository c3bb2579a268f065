import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { answer, aTask, goTo, navigate, refuse, viewOf, visit } from './support/story.js'

const form = viewOf('new-task')
const file = { name: 'a.png' }
const filled = visit(
  '/new',
  form('TypedDescription', { text: 'Do it' }),
  form('AddedFiles', { files: [file, file] }),
  form('RemovedFile', { filename: 'a-2.png' }),
)
const saving = filled.and(form('Submitted'))

test('a task is created once, gets its files, and only then opens', () => {
  assert.equal(saving.request.body, { description: 'Do it', repo: null, baseBranch: null })
  const created = saving.and(answer('createTask', aTask()))
  assert.equal(created.cmds, [
    { type: 'Upload', taskId: 't', uploads: [{ filename: 'a.png', file }] },
  ])
  assert.equal([saving.and(form('Submitted')).cmds, created.and(form('Submitted')).cmds], [[], []])
  assert.equal(created.and({ type: 'Uploaded', taskId: 't', failures: [] }).cmds, [
    navigate('/tasks/t'),
  ])
})

test('a refusal keeps the form, and its message goes when the repository is edited', () => {
  const refused = saving.and(refuse('createTask', 'No repository'))
  assert.equal(
    [refused.page.description, refused.page.saving, refused.page.failure],
    ['Do it', false, 'No repository'],
  )
  assert.is(refused.and(form('TypedRepo', { text: '/b' })).page.failure, null)
})

test('the form outlasts a visit elsewhere, unless it was submitted', () => {
  const away = [goTo('/'), goTo('/new')]
  assert.equal(
    [filled.and(away).page.description, saving.and(away).page.description],
    ['Do it', ''],
  )
})

test.run()
