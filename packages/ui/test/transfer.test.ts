import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { answer, completed, failed, overview, refuse, viewOf, visit } from './support/story.js'

const transfer = viewOf('task')

test('an export is saved as JSON, and a report as Markdown', () => {
  assert.equal(
    overview(completed, transfer('ClickedExport'), answer('exportTask', { format: 1 })).cmds,
    [{ type: 'SaveFile', filename: 'baton-t.json', text: '{"format":1}' }],
  )
  assert.equal(
    overview(completed, transfer('ClickedReport'), answer('report', { markdown: '# It' })).cmds,
    [{ type: 'SaveFile', filename: 'baton-t.md', text: '# It' }],
  )
})

test('an export is asked for once, and one that fails saves nothing', () => {
  const twice = overview(completed, transfer('ClickedExport'), transfer('ClickedExport'))
  assert.equal(twice.cmds, [])
  const { page, cmds } = twice.and(refuse('exportTask', 'No'))
  assert.equal([page.action, cmds], [failed('exportTask', 'No'), []])
})

test('a file that is chosen on the board is imported', () => {
  assert.equal(visit('/', viewOf('board')('ChoseExport', { file: 'file' })).cmds, [
    { type: 'Import', file: 'file' },
  ])
})

test.run()
