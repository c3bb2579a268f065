import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { answer, pageOf, refuse, tick, visit } from './support/story.js'

const listed = visit('/workers', answer('listWorkers', pageOf([])))

test('the workers reload every two seconds, but not while the tab is hidden', () => {
  const reloading = listed.and(tick(2000))
  assert.equal([reloading.routes, reloading.and(tick(3000)).routes], [['listWorkers'], []])
  assert.equal(listed.and({ type: 'VisibilityChanged', visible: false }, tick(2000)).cmds, [])
})

test('a list that fails says why, until the next one loads', () => {
  const lost = listed.and(tick(2000), refuse('listWorkers', 'No queue'))
  assert.is(lost.page.workers.detail, 'No queue')
  assert.is(lost.and(tick(4000), answer('listWorkers', pageOf([]))).page.workers.type, 'loaded')
})

test.run()
