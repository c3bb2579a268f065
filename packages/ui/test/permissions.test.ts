import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { answer, card, failed, overview, refuse, running } from './support/story.js'

const permissions = card
const decide = (decision) => permissions('Decided', { permissionId: 'p', decision })
const withReason = overview(running, permissions('TypedDenyReason', { text: ' Too risky ' }))

test('the reason goes with a denial, and with no other decision', () => {
  assert.equal(withReason.and(decide('deny')).request, {
    params: { id: 't', permissionId: 'p' },
    body: { decision: 'deny', reason: 'Too risky' },
  })
  assert.equal(withReason.and(decide('task')).request.body, { decision: 'task', reason: null })
})

test('a second click decides nothing while the first is pending', () => {
  assert.equal(withReason.and(decide('once'), decide('deny')).cmds, [])
})

test('the reason outlasts a failure, and is not offered for the next request', () => {
  const denying = withReason.and(decide('deny'))
  const { attention } = denying.and(refuse('decidePermission', 'Gone')).page
  assert.equal(
    [attention.action, attention.denyReason],
    [failed('decidePermission', 'Gone'), ' Too risky '],
  )
  assert.is(denying.and(answer('decidePermission', running)).page.attention.denyReason, '')
})

test.run()
