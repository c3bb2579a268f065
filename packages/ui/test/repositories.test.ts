import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { answer, overview, running, viewOf, visit } from './support/story.js'

const picker = viewOf('new-task')
const server = answer('server', { repo: null, recentRepos: ['/recent'] })
const loadsOfRepo = ['listAgents', 'listWorkflows', 'inspectRepo']

test("the server's suggestion fills the field, unless the user has typed first", () => {
  assert.equal(visit('/new', server).request.query, { path: '/recent' })
  assert.is(visit('/new', picker('TypedRepo', { text: '/mine' }), server).page.repoPath, '/mine')
})

test('another repository forgets the base branch, and the slow reply about the last one', () => {
  const { page } = visit(
    '/new',
    server,
    picker('ChoseBase', { text: 'dev' }),
    picker('ChoseRepo', { path: '/b' }),
    answer('inspectRepo', { path: '/recent' }),
  )
  assert.equal([page.baseBranch, page.repoInfo.type], ['', 'loading'])
})

test('the picker opens beside the repository, and a slow reply does not reopen it', () => {
  const open = visit(
    '/new',
    server,
    answer('inspectRepo', { path: '/recent' }),
    picker('ToggledPicker'),
  )
  assert.equal(open.request.query, { path: '/recent/..' })
  assert.is(open.and(picker('ToggledPicker'), answer('listFolders', {})).page.picker, null)
})

test("a task's repository is read when the task loads, and again once it is trusted", () => {
  assert.equal(overview(running).routes, loadsOfRepo)
  const trusting = overview(running, viewOf('task')('ClickedTrust'))
  assert.equal(trusting.request.body, { path: '/r', trusted: true })
  assert.equal(trusting.and(answer('trustRepo', {})).routes, loadsOfRepo)
})

test.run()
