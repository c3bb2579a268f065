import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { claudeCode } from '../src/providers/claude/claude-code.js'
import { gives, newPlace, says, SESSION, text, uses } from './claude-lines.js'

const user = (content, more = {}) => ({ type: 'user', message: { content }, ...more })
const answers = (words) => says([text(words)], { model: 'claude-a' })
const command = (name, args = '') =>
  user(`<command-name>${name}</command-name>\n<command-args>${args}</command-args>`)

/** Numbers the entries from 0. Each follows the one before, unless it names its parent. */
const chain = (...entries) =>
  entries.map((entry, index) =>
    typeof entry === 'string'
      ? entry
      : { uuid: `${index}`, parentUuid: index ? `${index - 1}` : null, ...entry },
  )

const read = async (lines) => {
  const place = newPlace()
  place.save(lines)
  return (await claudeCode.readSession(place, SESSION)).right.exchanges
}
const dialogueOf = async (lines) => (await read(lines)).map((it) => `${it.input} > ${it.output}`)

test('an exchange has its tool calls, also parallel ones, and a message sent during it', async () => {
  const steer = { type: 'queued_command', commandMode: 'prompt', prompt: 'Not that one' }
  const [{ activity, ...exchange }] = await read(
    chain(
      user('Look', { timestamp: '2026-01-02T03:04:05.000Z' }),
      says([uses('Bash', { command: 'ls' })], { id: 'm' }),
      says([uses('Bash', { command: 'pwd' }, 'other')], { id: 'm' }),
      gives('/', null, { tool_use_id: 'other' }),
      { ...gives('a.ts'), parentUuid: '1' },
      { type: 'attachment', attachment: steer },
      answers('Seen.'),
      says([uses('Bash', { command: 'never ran' }, 'last')], { model: 'claude-a' }),
      '{"type":"user","uuid":"cut sh',
    ),
  )
  assert.equal(
    activity.map(({ content }) => content),
    ['Bash ls', 'Bash pwd', '/', 'a.ts', 'Not that one', 'Seen.', 'Bash never ran'],
  )
  const startedAt = '2026-01-02T03:04:05.000Z'
  assert.equal(exchange, {
    startedAt,
    input: 'Look',
    output: 'Seen.',
    model: 'claude-a',
    checkpoint: '6',
  })
})

test('what the user went back from is left out, and a compaction or a damaged line hides nothing', async () => {
  const lines = chain(
    user('One'),
    answers('1'),
    user('Wrong'),
    answers('No'),
    user('Two', { parentUuid: '1' }),
    answers('2'),
    { type: 'system', parentUuid: null, logicalParentUuid: '5' },
    user('A summary', { isCompactSummary: true }),
    'not JSON',
    user('Three'),
    answers('3'),
    user('Inner', { isSidechain: true, parentUuid: null }),
  )
  assert.equal(await dialogueOf(lines), ['One > 1', 'Two > 2', 'Three > 3'])
})

test("a command reads as it was typed, and the program's own lines are no messages", async () => {
  const lines = chain(
    user('A note from Baton', { queueTranscriptOnly: true }),
    command('/review', 'a.ts'),
    user('Review the file', { isMeta: true }),
    answers('Fine.'),
    user([text('[Request interrupted by user]')]),
    says([text('No response requested.')], { model: '<synthetic>' }),
    command('/exit'),
    user('<local-command-stdout>Bye</local-command-stdout>'),
  )
  assert.equal(await dialogueOf(lines), ['/review a.ts > Fine.'])
})

test('conversations are listed by their best title, and one with no message is refused', async () => {
  const place = newPlace()
  const idOf = (digit) => SESSION.replace(/.$/, digit)
  const talk = chain(command('/model'), user('First line\nand more'), answers('Yes'))
  const generated = { type: 'ai-title', aiTitle: 'Generated' }
  place.save(talk, idOf(1))
  place.save([...talk, generated], idOf(2))
  place.save([...talk, { type: 'custom-title', customTitle: 'Mine' }, generated], idOf(3))
  place.save(chain(command('/exit'), 'not JSON'), idOf(4))
  const { right: listed } = await claudeCode.listSessions(place)
  assert.equal(listed.map((it) => it.title).sort(), ['First line', 'Generated', 'Mine'])

  assert.match((await claudeCode.readSession(place, idOf(4))).left, 'cannot be read')
  assert.match((await claudeCode.readSession(place, `../${idOf(1)}`)).left, 'has no conversation')
  assert.equal((await claudeCode.listSessions(newPlace())).right, [])
})

test.run()
