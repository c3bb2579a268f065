import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { canComplete, suggestionsOf } from '../src/features/chat/suggestions.js'
import { answer, refuse } from './support/story.js'
import { chat, inChat, replied, type, withHandoffs } from './support/working.js'

const commands = answer('listCommands', {
  items: ['code-review', 'review', 'init'].map((name) => ({ name, description: '' })),
})
const files = (q, ...paths) =>
  answer('listFiles', { items: paths.map((path) => ({ path })) }, ({ query }) => query.q === q)
const offered = ({ page }) => suggestionsOf(page)?.value.map(({ text }) => text)
const choose = (at) => inChat('ChoseSuggestion', { at })

test("a slash that begins the message offers the program's commands, which are asked for once", () => {
  const opened = chat(replied, type('/'))
  assert.equal(opened.request.query, { provider: 'claude-code' })
  const narrowed = opened.and(commands, type('/rev'))
  assert.equal([narrowed.cmds, offered(narrowed)], [[], ['/review', '/code-review']])
  assert.is(narrowed.and(choose(0)).page.messageDraft, '/review ')
})

test('a path, an address, a later slash and an agent without commands open no menu', () => {
  for (const text of ['/usr/bin', 'me@example', 'see /', '/review now', '@"a b"'])
    assert.is(chat(replied, type(text)).page.menu, null, text)
  const script = withHandoffs([{ agentName: 'script', provider: 'command' }])
  assert.is(chat(script, type('/')).page.menu, null)
})

test('Enter completes a word, and sends the message once the word is whole', () => {
  const opened = chat(replied, type('/rev'), commands)
  assert.equal(
    [opened, opened.and(type('/review')), opened.and(type('/zz'))].map(({ page }) =>
      canComplete(page),
    ),
    [true, false, false],
  )
})

test('the arrow keys go round the list, and keep the row in view', () => {
  const { page, cmds } = chat(replied, type('/'), commands, inChat('MovedInMenu', { by: -1 }))
  assert.equal([page.menu.selected, cmds], [2, [{ type: 'Reveal', id: 'suggestion-2' }]])
})

test('a file is put in at the caret, in quotes if its name has a space', () => {
  const { page, cmds } = chat(
    replied,
    type('See @no and go', 7),
    files('no', 'my notes.md'),
    choose(0),
  )
  assert.equal([page.messageDraft, cmds[0].caret], ['See @"my notes.md" and go', 19])
  assert.equal(chat(replied, type('@"my n')).request.query, { q: 'my n' })
})

test('files that no longer fit what is typed are not offered, nor is a slow reply', () => {
  const typing = chat(replied, type('@'), files('', 'a.ts', 'b.ts'), type('@a'), type('@b'))
  assert.equal(offered(typing.and(files('a', 'a.ts'))), ['@b.ts'])
})

test('a list that does not load says why, and is asked for again at the next slash', () => {
  const broken = chat(replied, type('/'), refuse('listCommands', 'No program'))
  assert.is(suggestionsOf(broken.page).detail, 'No program')
  assert.equal(broken.and(type(''), type('/')).routes, ['listCommands'])
})

test.run()
