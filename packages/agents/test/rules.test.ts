import { execFileSync } from 'node:child_process'
import { chmodSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { read, tempFolder } from '@baton/testkit/scratch'
import fc from 'fast-check'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { findRuleProblem, ruleCovers } from '../src/permissions/matcher.js'
import { decidePermission } from '../src/permissions/policy.js'
import { suggestRules } from '../src/permissions/suggestions.js'

const above = tempFolder()
const cwd = join(above, 'worktree')
mkdirSync(join(cwd, 'sub'), { recursive: true })
symlinkSync(above, join(cwd, 'door'))

/** What is left for the user to allow, after the agent's `tools`. Null if nothing is. */
const needsOf = async (action, tools = null) => {
  const agent = { name: 'a', tools, disallowedTools: null, trusted: true }
  const host = { requestPermission: async ({ needs }) => ({ needs }) }
  const turn = { agent, cwd, worktree: cwd, readOnly: false, host }
  return (await decidePermission(turn, action)).needs ?? null
}

const command = (detail, folder = cwd) => ({ tool: 'Bash', detail, folder })

/** A user's rules and an agent's `tools` must agree. */
const isAllowed = async (rules, action) => {
  const needs = (await needsOf(action)) ?? []
  const byRules = needs.every((need) => rules.some((rule) => ruleCovers(rule, need)))
  assert.is((await needsOf(action, ['Write', ...rules])) === null, byRules, action.detail)
  return byRules
}

const assertLines = async (rules, allowed, asked) => {
  for (const line of allowed) assert.ok(await isAllowed(rules, command(line)), line)
  for (const line of asked) assert.not(await isAllowed(rules, command(line)), line)
}

test('a line is allowed only if each of its commands is', () =>
  assertLines(
    ['Bash(npm test:*)'],
    [
      'npm test',
      'npm  test -- -u "a b"',
      "'npm' test",
      'npm test 2>&1 | tail -5',
      'npm test && npm test',
      'cd sub && npm test',
      '(npm test; echo done)',
      'npm test # and no more; git push',
      "npm test 'a; git push' '$(x)'",
      'npm test -- src/*.ts',
      "npm test <<'END'\n$(git push)\nEND",
    ],
    [
      'npm testing',
      'npm run test',
      './npm test',
      'npm test && git push',
      'npm test || git push',
      'npm test & git push',
      'npm test | sh',
      `npm test${'\n'.repeat(60)}git push`,
      'npm test | tail -5 ../secret',
      'cd .. && npm test',
      'cd door && npm test',
      'cd && npm test',
    ],
  ))

test('a substitution, a variable that changes what runs, and what does not parse are asked about', () =>
  assertLines(
    ['Bash(npm test:*)'],
    ['CI=1 npm test', 'NODE_ENV=test NO_COLOR=1 npm test'],
    [
      'npm test $(git push)',
      'npm test "`git push`"',
      'npm test <(git push)',
      'npm test $X',
      'npm test ${X:=a}',
      'npm test $((a[$(x)]))',
      'npm test <<END\n$(git push)\nEND',
      'PATH=. npm test',
      'NODE_OPTIONS=--require=./x npm test',
      'LD_PRELOAD=x.so npm test',
      'PATH=.; npm test',
      'export PATH=.; npm test',
      'npm() { git push; }; npm test',
      'for x in a; do npm test; done',
      'npm test "',
      'npm test &&',
      'npm test )',
      '',
    ],
  ))

test('a redirection may not lead out of the worktree', () =>
  assertLines(
    ['Bash(npm test:*)'],
    ['npm test > out.txt', 'npm test 2>/dev/null', 'npm test < sub/in', 'npm test &>> sub/log'],
    [
      'npm test > ../out',
      'npm test >> ~/.bashrc',
      'npm test > door/out',
      'npm test > .git',
      'npm test >& ../out',
      'npm test < ../secret',
      'npm test > /dev/tcp/127.0.0.1/1',
      '{ npm test; } > ../out',
      '(npm test) > ../out',
      'cd sub; npm test > ../out',
    ],
  ))

test('a rule for a command holds only inside the worktree, and an exact rule only for those words', async () => {
  const rules = ['Bash(rm -r build)', 'Bash(git * --dry-run)', 'Bash(rm \\*.log)']
  await assertLines(
    rules,
    ['rm -r build', 'git push --dry-run', 'rm *.log'],
    ['rm -r build ..', 'rm -r builds', 'git push; git a --dry-run', 'rm a.log'],
  )
  assert.ok(await isAllowed(rules, command('rm -r build', join(cwd, 'sub'))))
  for (const folder of [above, join(cwd, 'door')])
    assert.not(await isAllowed(rules, command('rm -r build', folder)))
  assert.ok(await isAllowed(['Bash'], command('anything $(at all)', above)))
})

test('rules for files, hosts and other tools', async () => {
  const edit = (path) => ({ tool: 'Write', detail: path, paths: [path] })
  const fetch = (detail) => ({ tool: 'WebFetch', detail })
  const mcp = { tool: 'mcp__birds__count', detail: '{}' }
  const cases = [
    [`Edit(/${above}/notes/**)`, edit('../notes/a/b.md'), true],
    [`Edit(/${above}/notes/**)`, edit('../notes/../other.md'), false],
    ['Edit(**)', edit('../other.md'), false],
    ['Edit(*.md)', edit('door/other.md'), false],
    ['WebFetch(domain:example.com)', fetch('https://EXAMPLE.com/a'), true],
    ['WebFetch(domain:example.com)', fetch('https://example.com@other.test/'), false],
    ['WebFetch(domain:example.com)', fetch('https://example.com:8080/'), false],
    ['WebFetch(domain:*.example.com)', fetch('https://a.example.com'), true],
    ['WebFetch(domain:*.example.com)', fetch('https://anexample.com'), false],
    ['mcp__birds', mcp, true],
    ['mcp__birds__*', mcp, true],
    ['mcp__bird', mcp, false],
  ]
  for (const [rule, action, expected] of cases)
    assert.is(await isAllowed([rule], action), expected, `${rule} ${action.detail}`)
})

test('suggestions go from the narrowest to the widest, and none allows nearly anything', async () => {
  const suggested = async (line) => suggestRules(await needsOf(command(line)))
  assert.equal(await suggested('npm test -- -u 2>&1 | tail -5'), [
    'Bash(npm test -- -u)',
    'Bash(npm test:*)',
    'Bash(npm:*)',
  ])
  assert.equal(await suggested('rm -r *.log'), ['Bash(rm -r \\*.log)'])
  assert.equal(await suggested('bash run.sh'), ['Bash(bash run.sh)'])
  assert.equal(await suggested('npm test $(x)'), [])
})

test('a rule that could never match is refused with the cause', () => {
  for (const rule of ['Bash(npm test:*)', 'Bash', 'Edit(src/**)', "Bash(echo 'a;b')", 'mcp__a__b'])
    assert.is(findRuleProblem(rule), null, rule)
  assert.match(findRuleProblem('npm test'), 'is not a rule')
  assert.match(findRuleProblem('Bash(a && b)'), 'one command')
  assert.match(findRuleProblem('WebFetch(example.com)'), 'domain:example.com')
  assert.match(findRuleProblem(`Bash(${'a'.repeat(2000)})`), 'at most 2000')
})

test('whatever line a rule allows, real bash runs no other program and writes nothing outside', async () => {
  const [bin, log] = [tempFolder(), join(tempFolder(), 'log')]
  for (const name of ['fine', 'other']) {
    writeFileSync(join(bin, name), `#!/bin/sh\necho ${name} >> '${log}'\n`)
    chmodSync(join(bin, name), 0o755)
  }
  const marks = [...'\'"\\`#&|;(){}\n <>', '$(', '&&', '<<', '<<<', '2>&1', '\\\n', '${', "$'"]
  const piece = fc.oneof(
    fc.constantFrom('fine', ' fine ', 'other', ' other ', '../out', 'door/out', 'cd sub', 'A=1 '),
    fc.constantFrom(...marks),
  )
  const lines = fc.sample(fc.array(piece, { minLength: 2, maxLength: 8 }), {
    seed: 17,
    numRuns: 5000,
  })
  const allowed = []
  for (const line of new Set(lines.map((pieces) => `fine ${pieces.join('')}`)))
    if (await isAllowed(['Bash(fine:*)'], command(line))) allowed.push(line)
  assert.ok(allowed.length > 300, `only ${allowed.length} lines were allowed`)

  const script = `for line; do echo "--" >> '${log}'; (eval "$line"; wait) </dev/null; done; true`
  const options = { cwd, env: { PATH: bin }, stdio: 'ignore' }
  execFileSync('/bin/bash', ['-c', script, 'bash', ...allowed], options)
  const ran = read(log).split('--\n').slice(1)
  assert.equal(
    allowed.filter((_, at) => ran[at].includes('other')),
    [],
  )
  assert.ok(ran.filter((it) => it.includes('fine')).length > 300)
  assert.equal(readdirSync(above), ['worktree'])
})

test.run()
