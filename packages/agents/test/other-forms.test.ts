// Agent files that were written for Copilot or opencode.
import { join } from 'node:path'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { parse } from 'yaml'
import { read, tempFolder, writeFiles } from '@baton/testkit/scratch'
import { parseAgentFile } from '../src/files/agent-file.js'
import { loadCatalog, saveAgent } from '../src/index.js'
import { canEdit } from '../src/permissions/tool-rules.js'

const file = (front) => `---\n${front}\n---\nDo the work.\n`

const agentOf = (front) => {
  const { definition, notes } = parseAgentFile(file(`name: a\n${front}`)).right
  return { ...definition, notes }
}

const rightsOf = (front) => {
  const { tools, disallowedTools, notes } = agentOf(front)
  return [tools, disallowedTools, notes]
}

test("Copilot's tools become Claude Code's, in any case and with or without their set", () => {
  for (const tools of [
    "['read', 'edit', 'search']",
    'view, EditFiles, codebase',
    "\n  [\n    'read/readFile',\n    'edit/*',\n    'search/usages',\n  ]",
    '\n- read_file\n- replace\n- write_file\n- grep\n- glob',
  ])
    assert.equal(rightsOf(`tools: ${tools}`), [['Read', 'Edit', 'Write', 'Grep', 'Glob'], null, []])
  assert.equal(rightsOf("tools: ['*', 'github/*']"), [null, null, []])
  assert.equal(agentOf('tools: bash(npm test:*)').tools, ['Bash(npm test:*)'])
})

test("Copilot's execute approves no command, and says so", () => {
  const agent = agentOf("tools: ['read', 'execute/runInTerminal']")
  assert.equal([agent.tools.includes('Bash'), canEdit(agent)], [false, false])
  assert.match(agent.notes.join(), /asks you before it runs a command.*cannot edit files/)
  assert.equal(rightsOf('disallowedTools: shell, edit'), [null, ['Bash', 'Edit', 'Write'], []])
})

test('a tool that Baton does not know gets a note, which says if the agent is left read-only', () => {
  assert.equal(agentOf("tools: ['FileChanger', 'github/edit']").notes, [
    'Baton does not know these tools: FileChanger, github/edit.',
    'It cannot edit files. Add Edit to its tools if it should.',
  ])
  assert.equal(agentOf('tools: edit, problems').notes, [
    'Baton does not know these tools: problems.',
  ])
  assert.match(agentOf('disallowedTools: rm').notes[0], 'may forbid nothing: rm')
  assert.not.ok(canEdit(agentOf('disallowedTools: "*"')))
  assert.equal(agentOf('allowed-tools: Read').notes, ['Baton does not apply its allowed-tools.'])
})

test("what opencode's file denies is forbidden, in each of its three forms", () => {
  for (const front of [
    'permission:\n  edit: deny\n  bash: deny',
    'tools:\n  write: false\n  edit: false\n  bash: false\n  read: true',
    'tools: { write: true, bash: true }\npermission: { edit: deny, bash: { "*": deny } }',
    'permissions:\n- { action: edit, resource: "*", effect: deny }\n- { action: shell, resource: "*", effect: deny }',
  ])
    assert.equal(rightsOf(front), [null, ['Edit', 'Write', 'Bash'], []], front)
  assert.not.ok(canEdit(agentOf('permission: deny')))
  assert.not.ok(canEdit(agentOf('tools: Read\npermission: { bash: allow }')))
  assert.equal(agentOf('tools: { write: false, edit: true }').disallowedTools, ['Write'])
})

test('what it allows is approved, and the agent can still edit', () => {
  assert.equal(rightsOf('permission:\n  bash: { "*": ask, "git *": allow, "git push*": deny }'), [
    ['Edit', 'Write', 'Bash(git *)'],
    ['Bash(git push*)'],
    [],
  ])
  const onlyEdits = agentOf('permission: { "*": deny, read: allow, edit: allow }')
  assert.ok(canEdit(onlyEdits) && onlyEdits.disallowedTools.includes('Bash'))
  assert.equal(agentOf('permission:\n  edit: { "keys/*": deny }').disallowedTools, [
    'Edit(keys/**)',
    'Write(keys/**)',
  ])
})

test('a rule that Baton cannot apply gets a note that says what happens instead', () => {
  const cannot = (rule, instead) => [`Baton cannot apply "${rule}", and ${instead} instead.`]
  const cases = {
    'bash: { "*": allow, "rm *": ask }': [null, null, cannot('bash: allow', 'asks')],
    'bash: { "*": deny, "ls": allow }': [
      ['Edit', 'Write', 'Bash(ls)'],
      null,
      cannot('bash: deny', 'asks'),
    ],
    'edit: { "*": deny, "*.md": allow }': [
      null,
      ['Edit', 'Write'],
      cannot('edit *.md: allow', 'denies it'),
    ],
    'edit: ask': [null, null, cannot('edit: ask', 'allows it')],
    'jira_*: deny': [null, null, ['Baton does not know these permissions: jira_*: deny.']],
  }
  for (const [rule, expected] of Object.entries(cases))
    assert.equal(rightsOf(`permission:\n  ${rule}`), expected, rule)
})

test('a file with no name is named after itself, unless it is disabled, unreadable or no agent', async () => {
  const dataDir = writeFiles(tempFolder(), {
    'agents/api.v2.agent.md': file("description: A\nmodel: ['Claude Sonnet 4.5', 'GPT-5']"),
    'agents/docs.md': file('description: B\nmode: subagent\nmodel: openai/gpt-5'),
    'agents/notes.md': file('description: How we write agents'),
    'agents/off.md': file('mode: subagent\ndisable: true'),
    'agents/typo.md': file('permission:\n  *: deny'),
  })
  const options = { home: dataDir, dataDir, repo: null, env: {}, defaultProvider: 'claude-code' }
  const { agents, skipped } = await loadCatalog(options)
  const [api, docs] = agents.slice(-2)
  assert.equal([api.name, api.model, docs.name], ['api.v2', null, 'docs'])
  assert.match(api.notes.join(), "is not a model's id")
  assert.match(docs.notes.join(), 'may not be a model of claude-code')
  assert.match(skipped.map(({ reason }) => reason).join(), /no name.*disable.*allow, ask or deny/)
})

test("a save keeps the author's form of the rights, until they are edited", async () => {
  const front =
    'name: a\nmodel: Claude Opus 4\ntools: [edit, execute]\npermission: { webfetch: deny }'
  const path = join(writeFiles(tempFolder(), { 'a.md': file(front) }), 'a.md')
  const save = async (changes) => {
    await saveAgent(path, { ...parseAgentFile(read(path)).right.definition, ...changes })
    return parse(read(path).split('---\n')[1])
  }
  assert.equal(await save({ description: 'New' }), { ...parse(front), description: 'New' })
  assert.equal(await save({ model: 'opus', tools: ['Read'], disallowedTools: null }), {
    name: 'a',
    description: 'New',
    model: 'opus',
    tools: ['Read'],
  })
})

test.run()
