// What Gemini and opencode keep on disk: conversations, commands and skills.
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { read, tempFolder, writeFiles } from '@baton/testkit/scratch'
import { chatsIn, copyChat } from '../src/providers/acp/gemini/chat-files.js'
import { findOwnCommands } from '../src/providers/acp/gemini/own-commands.js'
import { pastSessions } from '../src/providers/acp/gemini/past-sessions.js'
import { Message } from '../src/providers/acp/opencode/messages.js'
import { exchangesIn } from '../src/providers/acp/opencode/past-sessions.js'
import { steering, unreadSteers } from '../src/providers/acp/opencode/steering.js'

const timestamp = '2026-01-02T03:04:05.000Z'
const said = (id, type, content, more) => ({ id, type, timestamp, content, ...more })
const output = 'Output: no\nExit Code: 2\nProcess Group PGID: 7'
const failedCommand = {
  id: 'c',
  name: 'run_shell_command',
  args: { command: 'make' },
  status: 'success',
  result: [{ functionResponse: { id: 'c', response: { output } } }],
  resultDisplay: 'no',
}
const geminiLog = [
  { sessionId: 'abcdefgh-1' },
  { $set: { messages: [said('0', 'user', [{ text: '<session_context>' }])] } },
  said('1', 'user', [{ text: 'Build @a, which holds x' }], { displayContent: 'Build @a' }),
  said('2', 'gemini', ''),
  said('2', 'gemini', '', { toolCalls: [failedCommand] }),
  said('3', 'user', failedCommand.result),
  said('4', 'gemini', 'It fails.', { model: 'pro' }),
  said('5', 'user', 'A wrong turn'),
  { $rewindTo: '5' },
  said('6', 'user', 'Mend it'),
  said('7', 'gemini', 'Mended.'),
]

const geminiHome = () => {
  const [HOME, cwd, other] = [tempFolder(), tempFolder(), tempFolder()]
  const linesOf = (records) => records.map((it) => `${JSON.stringify(it)}\n`).join('')
  writeFiles(HOME, {
    '.gemini/projects.json': JSON.stringify({ projects: { [cwd]: 'a', [other]: 'b' } }),
    '.gemini/tmp/a/chats/session-1-abcdefgh.jsonl': `${linesOf(geminiLog)}{"id":"half`,
    '.gemini/tmp/a/chats/session-2-abcdefgh.jsonl': linesOf(geminiLog.slice(0, 2)),
    '.gemini/tmp/a/chats/session-3-unused00.jsonl': linesOf([{ sessionId: 'unused00-1' }]),
  })
  return { env: { HOME }, cwd, other }
}

test("Gemini's log reads as exchanges, without its own messages or what was rewound", async () => {
  const place = geminiHome()
  assert.equal((await pastSessions.listSessions(place)).right, [
    { sessionId: 'abcdefgh-1', title: 'Build @a', updatedAt: timestamp },
  ])
  const { exchanges } = (await pastSessions.readSession(place, 'abcdefgh-1')).right
  assert.equal(
    exchanges.map(({ input, output, model }) => [input, output, model]),
    [
      ['Build @a', 'It fails.', 'pro'],
      ['Mend it', 'Mended.', null],
    ],
  )
  const [call, result] = exchanges[0].activity
  assert.equal([call.content, result.content, result.metadata.exitCode], ['Bash make', 'no', 2])
  assert.match((await pastSessions.readSession(place, '../a')).left, 'has no conversation "../a"')
})

test("a copy of Gemini's log ends at its checkpoint, in another folder, and the original stays", async () => {
  const { env, cwd, other } = geminiHome()
  const [{ path }] = await chatsIn(env, cwd, 'abcdefgh-1')
  const before = read(path)
  const [first] = (await pastSessions.readSession({ env, cwd }, 'abcdefgh-1')).right.exchanges
  const there = { env, cwd: other }
  const id = await copyChat(there, 'abcdefgh-1', first.checkpoint)
  const { exchanges } = (await pastSessions.readSession(there, id)).right
  assert.equal([exchanges.map(({ input }) => input), read(path)], [['Build @a'], before])
  assert.is(await copyChat(there, 'abcdefgh-1', '99'), null)
  assert.is(await copyChat(there, 'gone', '1'), null)
})

test("Gemini's commands and skills are read as people save them, and the project's win", async () => {
  const [HOME, cwd] = [tempFolder(), tempFolder()]
  writeFiles(HOME, {
    '.gemini/commands/plain.toml': "prompt = 'Mine'",
    '.gemini/commands/broken.toml': 'prompt = 3',
    '.gemini/skills/x/SKILL.md': '---\r\nname: survey\r\ndescription: Counts\r\n---\r\nCount.',
  })
  writeFiles(cwd, {
    '.gemini/commands/plain.toml': "# prompt = 'No'\nprompt = 'C:\\new'",
    '.gemini/commands/git/fix.toml':
      '\uFEFFdescription = "A \\"fix\\""\r\nprompt = """\r\nFix {{args}} \\\r\n  in !{git diff}\r\ndescription = "x""""\r\n',
  })
  const [skill, plain, fix, ...rest] = await findOwnCommands({ env: { HOME }, cwd })
  assert.equal([skill.name, skill.description, rest], ['survey', 'Counts', []])
  assert.is(plain.prompt('now'), 'C:\\new\n\n/plain now')
  assert.equal([fix.name, fix.description], ['git:fix', 'A "fix"'])
  assert.match(
    fix.prompt('$&'),
    /^Fix \$& in !\{git diff\}\ndescription = "x"\n\n.*with your tools/,
  )
})

const message = (id, role, parts, more) => {
  const info = { id, sessionID: 's', role, time: { created: 0 }, ...more }
  const whole = parts.map((it) => ({ id: `${id}p`, sessionID: 's', messageID: id, ...it }))
  return Message.decode({ info, parts: whole }).right
}
const text = (text, more) => ({ type: 'text', text, ...more })
const reply = (id, parentID, parts = []) =>
  message(id, 'assistant', parts, { parentID, providerID: 'p', modelID: 'm' })

test("opencode's messages read as exchanges, and a message of its own begins none", () => {
  const metadata = { diff: 'Index: /r/a\n--- /r/a\n+++ /r/a\n@@ -1 +1 @@\n-a\n+b\n' }
  const state = { status: 'completed', input: { filePath: '/r/a' }, metadata, output: 'ok' }
  const [exchange, ...rest] = exchangesIn('/r', [
    message('1', 'user', [text('Mend @a'), text('a holds a', { synthetic: true })]),
    reply('2', '1', [{ type: 'step-start' }, { type: 'tool', tool: 'edit', callID: 'c', state }]),
    message('3', 'user', [text('Continue', { synthetic: true })]),
    reply('4', '3', [text('Mended.')]),
  ])
  const { input, output, model, checkpoint, activity } = exchange
  assert.equal([input, output, model, checkpoint, rest], ['Mend @a', 'Mended.', 'p/m', '4', []])
  assert.equal(
    [activity[0].metadata.path, activity[0].metadata.patch],
    ['a', '@@ -1 +1 @@\n-a\n+b'],
  )
})

test('a steer is read only by a reply that began with it in view', async () => {
  const prompt = message('1', 'user', [text('Go')])
  const stored = message('3', 'user', [text('Turn', { metadata: { baton: 'steer' } })])
  // Reply 4 was made after the steer was stored, but from messages that were read before.
  const [first, blind, aware] = [reply('2', '1'), reply('4', '1'), reply('5', '3')]
  assert.equal(unreadSteers([prompt, first, stored, blind]), [stored])
  assert.equal(unreadSteers([prompt, first, stored, blind, aware]), [])

  let [confirmed, sends, listener] = [0, 0, null]
  const host = { signal: new AbortController().signal, onSteer: (it) => (listener = it) }
  const server = { send: async () => (sends++, stored) }
  const steers = steering({ host }, server, 's')
  const offer = async (input) => {
    listener({ input, typed: [input], images: [], confirm: () => confirmed++ })
    await new Promise(setImmediate)
  }
  for (const { info } of [prompt, first]) steers.see(info)
  await offer('Turn')
  for (const { info } of [stored, blind]) steers.see(info)
  assert.is(confirmed, 0)
  for (const { info } of [aware, aware]) steers.see(info)
  await offer('/review')
  assert.equal([confirmed, sends], [1, 1])
})

test.run()
