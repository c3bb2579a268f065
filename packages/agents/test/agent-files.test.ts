import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { parse } from 'yaml'
import { parseAgentFile, printAgentFile } from '../src/files/agent-file.js'
import { loadCatalog, saveAgent } from '../src/index.js'
import { read, tempFolder, writeFiles } from '@baton/testkit/scratch'

const file = (front, body = 'Do the work.') => `---\n${front}\n---\n\n${body}\n`
const agentOf = (front) => parseAgentFile(file(`name: a\n${front}`)).right.definition

const catalogOf = (files, more = {}) => {
  const root = writeFiles(tempFolder(), files)
  const repo = { path: join(root, 'repo'), trusted: true }
  return loadCatalog({
    home: join(root, 'home'),
    dataDir: join(root, 'data'),
    repo,
    env: {},
    defaultProvider: null,
    ...more,
  })
}

const examples = `Use it when: the soup is cold. See bug #12.
Examples:
<example>
Context: A cook is stuck
user: "Why: is it cold?"
assistant: "I will look"
model: a pot
</example>`

test('a description is read whole, whether or not it is valid YAML', () => {
  const cases = [
    ['Use when: hungry', 'Use when: hungry'],
    ['Fixes bug #12 and more', 'Fixes bug #12 and more'],
    ['[Beta] *very* new: yes', '[Beta] *very* new: yes'],
    ['"Quoted: \\"so\\""', 'Quoted: "so"'],
    ['"Half" quoted', '"Half" quoted'],
    ['"Both" ends "quoted"', '"Both" ends "quoted"'],
    ['|\n  One\n  user: two', 'One\nuser: two'],
    ['>-\n  One\n  two', 'One two'],
    ['One\n  two\n# a comment', 'One two'],
    ['One\nuser: two\nassistant: three', 'One\nuser: two\nassistant: three'],
    [examples, examples],
    ['A\n<example>\n---\n</example>', 'A\n<example>\n---\n</example>'],
    ['One\ntwo\nTools: it needs no Bash', 'One\ntwo\nTools: it needs no Bash'],
  ]
  for (const [source, expected] of cases) {
    const { description, model } = agentOf(`description: ${source}\ncolor: red\nmodel: opus`)
    assert.equal([description, model], [expected, 'opus'])
  }
})

test('an unknown key with a space or an accent is a key like any other', () => {
  const { definition, otherKeys } = parseAgentFile(
    file('name: a\ndisplay name: A\nmodel: opus\ncréé: 2024'),
  ).right
  assert.equal(
    [definition.name, definition.model, otherKeys],
    ['a', 'opus', { 'display name': 'A', créé: 2024 }],
  )
})

test('tools may be a comma string or either kind of list', () => {
  const sources = [
    'Read, Bash(git log:*, x)',
    '[Read, "Bash(git log:*, x)"]',
    '\n  - Read\n  - Bash(git log:*, x)',
    '\n- Read\n- Bash(git log:*, x)',
  ]
  for (const source of sources)
    assert.equal(agentOf(`tools: ${source}`).tools, ['Read', 'Bash(git log:*, x)'])
  assert.equal(
    ['', '"*"', '*', '[]'].map((it) => agentOf(`tools: ${it}`).tools),
    [null, null, null, []],
  )
})

test('a file as people save it reads like a clean one', async () => {
  const clean = file(
    `name: Chef de Café\ndescription: ${examples}\nprovider: codex\ncommand: [sleep, 007]`,
  )
  const saved = {
    'a.md': clean,
    'b.md': `\ufeff${clean.replaceAll('\n', '\r\n')}`,
    'C.MD': `\n${clean.replace('name:', 'Name:').replace('codex', 'Codex').replaceAll('---', '--- ')}`,
    'd.md': Buffer.from(`\ufeff${clean}`, 'utf16le'),
    'deep/er/e.md': Buffer.from(`\ufeff${clean.trimEnd()}`, 'utf16le').swap16(),
  }
  for (const [name, content] of Object.entries(saved)) {
    const { agents, skipped } = await catalogOf({ [`data/agents/${name}`]: content })
    const it = agents.at(-1)
    assert.equal(
      [skipped, it.name, it.description, it.provider, it.command, it.instructions],
      [[], 'Chef de Café', examples, 'codex', ['sleep', '007'], 'Do the work.'],
    )
  }
})

test('a longer line of dashes closes the front matter, and rules in the body stay there', () => {
  const { tools, instructions } = parseAgentFile(
    '---\n\nname: a\ntools: Read\n--------\n\nOne\n\n---\n\ntools: Bash',
  ).right.definition
  assert.equal([tools, instructions], [['Read'], 'One\n\n---\n\ntools: Bash'])
})

test('an effort is read, and a save keeps it', async () => {
  const dataDir = writeFiles(tempFolder(), { 'agents/a.md': file('name: a\nEffort: High') })
  const load = async () => (await catalogOf({}, { dataDir })).agents.at(-1)
  const { path, effort } = await load()
  await saveAgent(path, agentOf('model: opus'))
  const saved = await load()
  assert.equal([effort, saved.effort, saved.model], ['high', 'high', 'opus'])
})

test('a file that is no agent is skipped with the reason, and stops no other', async () => {
  const reasons = {
    'a.md': ['', 'it is empty'],
    'b.md': ['# Notes', 'does not begin with front matter'],
    'c.md': ['---\nname: c\n', 'no closing line'],
    'd.md': [file('title: d'), 'has no name'],
    'e.md': [file('name: e\nprovider: nope'), '"nope" is not a provider'],
    'f.md': [file('name: f\nprovider: command'), 'needs a command'],
    'g.md': [file('name: g\ncommand: node x.js'), 'must be a list'],
    'h.md': [Buffer.from(file('name: café'), 'latin1'), 'h.md is not UTF-8 text. Save it as UTF-8'],
    'z.md': [file('name: GOOD'), 'already has the name "good"'],
  }
  const root = tempFolder()
  const files = Object.entries(reasons).map(([name, [text]]) => [name, text])
  const folder = writeFiles(join(root, 'agents'), {
    ...Object.fromEntries(files),
    'good.md': file('name: good'),
    'x.txt': '',
  })
  symlinkSync(folder, join(folder, 'loop'))
  symlinkSync('nowhere', join(folder, 'zz.md'))
  const { agents, skipped } = await catalogOf({}, { dataDir: root })
  assert.equal(
    agents.map(({ name }) => name),
    ['planner', 'developer', 'reviewer', 'explorer', 'good'],
  )
  const expected = [...Object.values(reasons).map(([, reason]) => reason), 'cannot be read']
  assert.is(skipped.length, expected.length)
  expected.forEach((reason, at) => assert.match(skipped[at].reason, reason))
})

test('later folders win, and the default provider is the setting', async () => {
  const folders = [
    'home/.claude/agents',
    'data/agents',
    'repo/.claude/agents',
    'repo/.baton/agents',
  ]
  for (const [at, source] of ['user', 'baton', 'repo-claude', 'repo-baton'].entries()) {
    const files = folders
      .slice(0, at + 1)
      .map((folder) => [`${folder}/x.md`, file('name: planner\nmodel: sonnet\ntools: Read')])
    const [planner] = (await catalogOf(Object.fromEntries(files), { defaultProvider: 'codex' }))
      .agents
    assert.equal([planner.source, planner.provider, planner.available], [source, 'codex', false])
    assert.match(planner.notes.join(), /cannot enforce.*is a Claude model/)
  }
})

test('saving writes strict YAML, and keeps the keys that Baton does not know', async () => {
  const front = `name: a\ndescription: ${examples}\ncolor: red\nmaxTurns: 5\nhooks:\n  Stop:\n    - command: x`
  const path = join(writeFiles(tempFolder(), { 'a.md': file(front) }), 'a.md')
  await saveAgent(path, { ...parseAgentFile(read(path)).right.definition, model: 'opus' })
  assert.equal(parse(read(path).split('---\n')[1]), {
    name: 'a',
    description: examples,
    model: 'opus',
    color: 'red',
    maxTurns: 5,
    hooks: { Stop: [{ command: 'x' }] },
  })
})

test('whatever is saved reads back the same', () => {
  const piece = fc.constantFrom(
    'a',
    ' ',
    '\n',
    ': ',
    ' #',
    '"',
    "'",
    '---',
    '\\',
    'é',
    'user',
    '<example>',
    '</example>',
    '|',
    '- ',
    'null',
    '~',
  )
  const text = fc.array(piece, { maxLength: 30 }).map((it) => it.join(''))
  const holds = (description, instructions, argument) => {
    const definition = {
      ...agentOf('command: [x]'),
      description: description.trim(),
      instructions: instructions.trim(),
      command: ['x', argument],
    }
    const agent = { definition, otherKeys: { user: 'kept' } }
    const { definition: readBack, otherKeys } = parseAgentFile(printAgentFile(agent)).right
    assert.equal({ definition: readBack, otherKeys }, agent)
  }
  fc.assert(fc.property(text, text, text, holds), { seed: 11, numRuns: 500 })
})

test('a saved command keeps each argument whole, however many lines it has', () => {
  const { definition } = parseAgentFile('---\nname: a\ncommand: [sh]\n---\nWork.').right
  const texts = [
    '',
    ' ',
    'a\nb',
    'a\n',
    'a\n\n',
    '\n',
    ' a\n b',
    'a\r\nb',
    'a\n---\nname: b',
    'a\n\t\n#b',
    '<example>\na',
    `${'long '.repeat(30)}\r\n\nb `,
  ]
  for (const command of texts.flatMap((text) => [
    ['sh', text],
    ['sh', text, 'last'],
  ])) {
    const file = printAgentFile({ definition: { ...definition, command }, otherKeys: {} })
    assert.equal(parseAgentFile(file).right.definition.command, command)
  }
})

test.run()
