import { agentEtag } from '@baton/shared/internal'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { answer, failed, pageOf, refuse, tick, viewOf, visit } from './support/story.js'

const agents = viewOf('agents')
const coder = {
  name: 'coder',
  description: '',
  instructions: '',
  provider: 'claude',
  tools: [],
  disallowedTools: null,
}
const listed = visit('/agents', answer('listAgents', pageOf([coder])))
const type = (field, text) => agents('Typed', { field, text })
const editing = listed.and(agents('ClickedEdit', { agent: coder }))

test('a new agent needs a name that no other has, in any case of letters', () => {
  for (const [name, detail] of [
    [' ', /Give the agent a name/],
    ['Coder', /already an agent/],
  ]) {
    const { page, cmds } = listed.and(agents('ClickedNew'), type('name', name), agents('Submitted'))
    assert.equal(cmds, [])
    assert.match(page.action.detail, detail)
  }
})

test('an edited list splits at lines and commas outside brackets, and another stays as it was', () => {
  const { body } = editing.and(
    type('disallowedTools', 'Read, Bash(a,b)\n\nEdit'),
    agents('Submitted'),
  ).request
  assert.equal([body.tools, body.disallowedTools], [[], ['Read', 'Bash(a,b)', 'Edit']])
})

test('a duplicate has a name of its own, and says what it is a copy of', () => {
  const { request } = listed.and(agents('ClickedDuplicate', { agent: coder }), agents('Submitted'))
  assert.equal([request.params.name, request.query.copyOf], ['coder-copy', 'coder'])
})

test('an agent is saved once, and its form closes only when that succeeds', () => {
  const saving = editing.and(agents('Submitted'), agents('Submitted'))
  assert.equal(saving.cmds, [])
  const refused = saving.and(refuse('putAgent', 'No')).page
  assert.equal([refused.draft.name, refused.action], ['coder', failed('putAgent', 'No')])
  const { page, routes } = saving.and(answer('putAgent', coder))
  assert.equal([page.draft, page.action, routes], [null, null, ['listAgents']])
})

test('a stale form is refused, and then keeps what was added to the file by hand', () => {
  const byHand = { ...coder, description: 'Theirs', disallowedTools: ['Bash'] }
  const saving = editing.and(type('description', 'Mine'), agents('Submitted'))
  assert.is(saving.request.ifMatch, agentEtag(coder))
  const caughtUp = saving.and(
    refuse('putAgent', 'Changed', { status: 412 }),
    answer('getAgent', byHand),
  )
  assert.match(caughtUp.page.action.detail, 'replaces the newer description with yours')
  const { body, ifMatch } = caughtUp.and(agents('Submitted')).request
  assert.equal(
    [body.description, body.disallowedTools, ifMatch],
    ['Mine', ['Bash'], agentEtag(byHand)],
  )
})

test('an argument of several lines, and an empty one, stay whole when the command is edited', () => {
  const command = ['sh', '-c', 'one\n  two', '']
  const opened = listed.and(
    agents('ClickedEdit', { agent: { ...coder, provider: 'command', command } }),
  )
  const list = opened.page.draft.arguments.with(0, 'bash')
  const { body } = opened.and(agents('ChangedArguments', { list }), agents('Submitted')).request
  assert.equal(body.command, command.with(0, 'bash'))
})

test('deleting needs a confirmation', () => {
  const asked = listed.and(agents('ClickedDelete', { name: 'coder' }))
  assert.equal([asked.cmds, listed.and(agents('ConfirmedDelete')).cmds], [[], []])
  assert.is(asked.and(agents('ConfirmedDelete'), answer('deleteAgent', null)).page.deleting, null)
})

test("the list reloads every three seconds, and ignores another repository's", () => {
  const reloading = listed.and(tick(3000))
  assert.equal([reloading.routes, reloading.and(tick(4000)).routes], [['listAgents'], []])
  assert.is(
    reloading.and(agents('ChoseRepo', { repo: '/b' }), answer('listAgents', pageOf([coder]))).page
      .catalog.type,
    'loading',
  )
})

test.run()
