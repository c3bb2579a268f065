import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { answer, aTask, card, failed, overview, refuse, viewOf, visit } from './support/story.js'

const suggestions = ['Bash(npm test)', 'Bash(npm test:*)']
const asking = (seq, ...ids) =>
  aTask({
    seq,
    handoffCount: 1,
    status: {
      type: 'waiting',
      reason: 'permission',
      permissionId: ids[0],
      tool: 'Bash',
      detail: 'x',
    },
    permissions: ids.map((permissionId) => ({
      ...{ permissionId, handoffIndex: 0, agentName: 'a' },
      ...{ tool: 'Bash', detail: 'npm test', suggestions },
    })),
  })

const decide = (decision, permissionId = 'p') => card('Decided', { permissionId, decision })
const withReason = overview(asking(3, 'p', 'q'), card('TypedDenyReason', { text: ' Too risky ' }))

test('the reason goes only with a denial, and the rule only with a decision that lasts', () => {
  assert.equal(withReason.and(decide('deny')).request, {
    params: { id: 't', permissionId: 'p' },
    body: { decision: 'deny', reason: 'Too risky', rule: null },
  })
  assert.equal(withReason.and(decide('task')).request.body, {
    decision: 'task',
    reason: null,
    rule: 'Bash(npm test)',
  })
  const edited = withReason.and(card('TypedRule', { text: 'Bash(npm:*) ' }))
  assert.is(edited.and(decide('repo')).request.body.rule, 'Bash(npm:*)')
  assert.is(edited.and(decide('once')).request.body.rule, null)
})

test('a second click decides nothing, while the first is pending or just after it', () => {
  const clicked = withReason.and(decide('once'))
  assert.equal(clicked.and(decide('deny')).cmds, [])
  const next = clicked.and(answer('decidePermission', asking(4, 'q')))
  assert.equal(next.and(decide('once', 'q')).routes, [])
  const { key } = next.cmds.find(({ type }) => type === 'Wait')
  const settled = next.and({ type: 'Waited', key })
  assert.equal(settled.and(decide('once', 'p')).routes, [])
  assert.equal(settled.and(decide('once', 'q')).routes, ['decidePermission'])
})

test('what was typed outlasts a failure, and is not offered for the next request', () => {
  const allowing = withReason.and(card('TypedRule', { text: 'Bash' }), decide('task'))
  const { attention } = allowing.and(refuse('decidePermission', 'Gone')).page
  assert.equal(
    [attention.action, attention.denyReason, attention.ruleDraft],
    [failed('decidePermission', 'Gone'), ' Too risky ', 'Bash'],
  )
  const next = allowing.and(answer('decidePermission', asking(4, 'q'))).page.attention
  assert.equal([next.denyReason, next.ruleDraft], ['', null])
})

test('the rules are read again after one is removed', () => {
  const removing = visit(
    '/rules',
    answer('listRules', { items: [] }),
    viewOf('rules')('ClickedRemove', { id: 'r' }),
  )
  assert.equal(removing.request, { params: { id: 'r' } })
  assert.equal(removing.and(answer('deleteRule', {})).routes, ['listRules'])
})

test.run()
