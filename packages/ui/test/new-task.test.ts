import { test } from 'uvu'
import * as assert from 'uvu/assert'
import {
  answer,
  aTask,
  goTo,
  navigate,
  refuse,
  reload,
  running,
  viewOf,
  visit,
} from './support/story.js'
import { agents, programs } from './support/working.js'

const form = viewOf('new-task')
const file = { name: 'a.png' }
const loads = (lastChoice = null) => [
  answer('server', { repo: '/r', recentRepos: [], programs, sandboxProblem: null }),
  answer('inspectRepo', { path: '/r', lastChoice }),
  answer('listAgents', { items: agents, skipped: [] }),
]
const describe = form('TypedDescription', { text: 'Do it' })
const start = form('Submitted', { starts: true })
const uploaded = { type: 'Uploaded', taskId: 't', failures: [] }
const created = [answer('createTask', aTask()), uploaded]
const filled = visit('/new', loads(), describe)

test('Enter makes the task once, attaches its files, starts it in a sandbox, and opens it', () => {
  const saving = filled.and(
    form('AddedFiles', { files: [file, file] }),
    form('RemovedFile', { filename: 'a-2.png' }),
    start,
  )
  assert.equal(saving.request.body, { description: 'Do it', repo: '/r', baseBranch: null })
  const uploading = saving.and(created[0])
  assert.equal(uploading.cmds, [
    { type: 'Upload', taskId: 't', uploads: [{ filename: 'a.png', file }] },
  ])
  assert.equal([saving.and(start).cmds, uploading.and(start).cmds], [[], []])
  const starting = uploading.and(uploaded)
  assert.equal([starting.routes, starting.request.body.sandbox], [['startTask'], true])
  const { cmds, page } = starting.and(answer('startTask', running))
  assert.equal([cmds, page.description], [[navigate('/tasks/t')], ''])
})

test('an Enter that comes before the page knows the repository waits, and uses its remembered model', () => {
  const early = visit('/new', describe, start)
  assert.equal(early.cmds, [])
  const lastChoice = { agentName: 'developer', provider: 'codex', model: 'large', effort: null }
  const { body } = early.and(loads(lastChoice), created).request
  assert.equal([body.provider, body.model, body.sandbox], ['codex', 'large', true])
})

test('an Enter that is still waiting does not start the task in a repository that was chosen after it', () => {
  const moved = filled.and(
    form('ChoseRepo', { path: '/a' }),
    start,
    form('ChoseRepo', { path: '/b' }),
  )
  assert.is(moved.page.saving, null)
})

test('a refused start leaves the form as it was, and no task behind', () => {
  const { page, routes } = filled.and(start, created, refuse('startTask', 'No sandbox'))
  assert.equal(
    [page.description, page.saving, page.failure, routes],
    ['Do it', null, 'No sandbox', ['deleteTask']],
  )
})

test('a refusal of the repository goes when that is edited', () => {
  const refused = filled.and(start, refuse('createTask', 'No repository'))
  assert.is(refused.page.failure, 'No repository')
  assert.is(refused.and(form('TypedRepo', { text: '/b' })).page.failure, null)
})

test('what was chosen goes with a task that is planned first, or only created', () => {
  const chosen = filled.and(form('ChoseWorkflow', { name: 'ralph' }))
  const planning = chosen.and(form('ToggledPlanning'), start, created)
  assert.equal(planning.routes, ['planTask'])
  for (const { cmds } of [planning, chosen.and(form('Submitted', { starts: false }), created)]) {
    const stored = { ...cmds[0], type: 'StorageRead' }
    const { request } = visit(
      '/tasks/t',
      stored,
      answer('getTask', aTask()),
      viewOf('task')('ClickedStart'),
    )
    assert.is(request.body.workflow, 'ralph')
  }
})

test('the description outlasts a reload, and the repository and permissions also the start', () => {
  const chosen = filled.and(form('ChoseAccess', { access: 'ask' }))
  assert.is(reload(chosen).page.description, 'Do it')
  const { page } = reload(chosen.and(start, created, answer('startTask', running)))
  assert.equal([page.description, page.repoPath, page.accessDraft], ['', '/r', 'ask'])
})

test('a task still starts if the user leaves, and does not pull them back', () => {
  const away = filled.and(start, goTo('/'), created)
  assert.equal(away.routes, ['startTask'])
  const done = away.and(answer('startTask', running))
  assert.equal([done.cmds, done.and(goTo('/new')).page.description], [[], ''])
})

test.run()
