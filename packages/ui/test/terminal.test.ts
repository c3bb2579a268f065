import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { answer, aTask, card, connected, failed, navigate, overview } from './support/story.js'
import { refuse, viewOf, visit } from './support/story.js'

const sessions = viewOf('sessions')
const server = (repo) => answer('server', { repo, recentRepos: ['/recent'] })
const list = answer('listSessions', { items: [], skipped: [] })
const adopt = sessions('ClickedAdopt', { provider: 'codex', sessionId: 's' })

test('the conversations are listed when their page is opened, and not again at a reconnection', () => {
  assert.equal(visit('/', server('/r')).cmds, [])
  const opened = visit('/sessions', server('/r'))
  assert.equal([opened.routes, opened.request.query], [['listSessions'], {}])
  assert.equal(opened.and(list, connected, server('/r')).cmds, [])
  assert.equal(visit('/sessions', server(null)).request.query, { repo: '/recent' })
})

test('the slow list of another repository is dropped', () => {
  const { page } = visit('/sessions', server('/r'), sessions('ChoseRepo', { repo: '/b' }), list)
  assert.is(page.sessions.type, 'loading')
})

test('a conversation is adopted once, and opens as a chat or says why not', () => {
  const adopting = visit('/sessions', server(null), list, adopt)
  assert.equal(adopting.request.body, { provider: 'codex', sessionId: 's', repo: '/recent' })
  assert.equal(adopting.and(adopt).cmds, [])
  assert.equal(adopting.and(answer('adoptSession', aTask())).cmds, [navigate('/tasks/t/chat')])
  assert.equal(
    adopting.and(refuse('adoptSession', 'Empty')).page.action,
    failed('adoptSession', 'Empty'),
  )
})

test('a conversation that is open in a terminal can be taken back', () => {
  const attached = aTask({ status: { type: 'waiting', reason: 'attached' } })
  assert.equal(overview(attached, card('ClickedDetach')).routes, ['detachTask'])
})

test.run()
