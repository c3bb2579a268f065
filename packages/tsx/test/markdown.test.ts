import fc from 'fast-check'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { defineTask } from '../src/index.js'
import { toMarkdown } from '../src/internal.js'
import { callsIn, compile, documentOf, headings, TARGETS } from '@baton/testkit/compile'

const member = '<Teammate worker={licences} description="Reads" prompt="List them." />'
const team = `<Team team={auditors} description="Two reviewers">${member}</Team>`
const steps = `<TaskPipeline title="Steps" autoChain><TaskDef task={scan} prompt="Scan it." /><TaskDef task={report} prompt="Write it." /></TaskPipeline>`
const audit = `<Workflow name="Audit" team={auditors} description="Check it">${team}${steps}<ShutdownSequence workers={[licences]} reason="Done" /></Workflow>`

const fence = (language, ...lines) => ['```' + language, ...lines, '```'].join('\n')

test('a whole Workflow compiles to exactly this, for each target', () => {
  const start = (tool, ...first) =>
    fence(
      'javascript',
      `${tool}({`,
      ...first,
      '  name: "licences",',
      '  subagent_type: "Explore",',
      '  description: "Reads",',
      '  prompt: `List them.`,',
      '  run_in_background: true',
      '})',
    )
  const whole = (makeTeam, starting, order, stopping) =>
    [
      ...[
        '## Workflow: Audit',
        '> Check it',
        '---',
        '### Team: auditors',
        '> Two reviewers',
        ...makeTeam,
      ],
      ...['#### Members', '##### licences', starting, '---', '### Steps'],
      fence('mermaid', 'flowchart LR', '  T1[scan]', '  T2[report]', '  T1 --> T2'),
      fence(
        'javascript',
        '// Create all tasks',
        'TaskCreate({ subject: "Scan", description: "Scan it." })',
        'TaskCreate({ subject: "Report", description: "Write it." })',
        '',
        '// Set up dependencies',
        'TaskUpdate({ taskId: "2", addBlockedBy: ["1"] })',
        ...order,
      ),
      '| ID | Task | Description | Depends On |\n| :--- | :--- | :--- | :--- |\n| 1 | scan | Scan it. | - |\n| 2 | report | Write it. | 1 |',
      ...['---', '### Shutdown', `${fence('javascript', stopping.join('\n\n'))}\n`],
    ].join('\n\n')
  assert.fixture(
    compile(audit, 'teammate'),
    whole(
      [
        fence(
          'javascript',
          'Teammate({ operation: "spawnTeam", team_name: "auditors", description: "Two reviewers" })',
        ),
      ],
      start('Task', '  team_name: "auditors",'),
      [],
      [
        'Teammate({ operation: "requestShutdown", target_agent_id: "licences", reason: "Done" })',
        '// Wait for shutdown_approved from each worker in ~/.claude/teams/auditors/inboxes/team-lead.json',
        'Teammate({ operation: "cleanup" })',
      ],
    ),
  )
  assert.fixture(
    compile(audit, 'claude-code'),
    whole(
      [],
      start('Agent'),
      ['', '// "Report" begins only after "Scan"'],
      [
        'SendMessage({ to: "licences", message: { type: "shutdown_request", reason: "Done" } })',
        '// Wait for each worker of the team auditors to approve its shutdown',
      ],
    ),
  )
})

test("a task's default name is the start of its subject", () => {
  assert.equal(
    ['Run the  TESTS now please', 'Check all files', 'A'].map((it) => defineTask(it).name),
    ['run-the-tests', 'check-all-files', 'a'],
  )
  assert.is(defineTask('Subject', 'own').name, 'own')
})

for (const target of TARGETS) {
  test(`${target}: a Command gives front matter and the file's path, and a lone Workflow neither`, () => {
    const source = `<Command name="go" description="Do: it" argumentHint="[x]" allowedTools={['Read']} folder="a/b"><p>Hi</p></Command>`
    const text =
      '---\nname: go\ndescription: "Do: it"\nargument-hint: "[x]"\nallowed-tools:\n  - Read\n---\n\nHi\n'
    assert.equal(toMarkdown(documentOf(source), target, 'team').right, { path: 'a/b/go.md', text })
    assert.is(toMarkdown(documentOf(audit), target, 'team').right.path, 'team.md')
  })

  test(`${target}: blocks that stand alone have their own depth, and ids count through the document`, () => {
    const markdown = compile(
      `<>${team}<TaskDef task={defineTask('Zero')} prompt="0" blockedBy={[report]} activeForm="Going" owner={licences} />${steps}<ShutdownSequence workers={[]} /></>`,
      target,
    )
    assert.equal(headings(markdown), [
      '## Team: auditors',
      '### Members',
      '#### licences',
      '## Steps',
      '## Shutdown',
    ])
    assert.equal(
      callsIn(markdown)
        .filter(([tool]) => /^Task./.test(tool))
        .map(([, input]) => Object.values(input).flat().join()),
      ['Zero,0,Going', '1,licences', 'Scan,Scan it.', 'Report,Write it.', '1,3', '3,2'],
    )
  })

  test(`${target}: a member takes its worker's model unless it names one, and a mode`, () => {
    const inputOf = (props) =>
      callsIn(
        compile(
          `<Teammate worker={tester} description="d" ${props}><Prompt>p</Prompt></Teammate>`,
          target,
        ),
      )[0][1]
    const { name, subagent_type, ...rest } = inputOf('model="opus" mode="plan" background={false}')
    assert.equal([name, subagent_type, inputOf('').model], ['tester', 'general-purpose', 'haiku'])
    assert.equal(Object.entries(rest), [
      ['description', 'd'],
      ['prompt', 'p'],
      ['model', 'opus'],
      ['mode', 'plan'],
      ['run_in_background', false],
    ])
  })

  test(`${target}: a shutdown takes its own team, else the Workflow's, else a placeholder`, () => {
    const inWorkflow = (props) =>
      compile(
        `<Workflow name="W" team={auditors}><ShutdownSequence workers={[tester]} ${props} /></Workflow>`,
        target,
      )
    assert.match(inWorkflow(''), /Shutdown requested[^]*\/\/ Wait.*auditors/)
    assert.match(
      inWorkflow(`team={defineTeam('own')} title="Bye" cleanup={false}`),
      /### Bye[^]*\/\/ Wait.*own.*\n```\n$/,
    )
    assert.match(compile('<ShutdownSequence workers={[tester]} />', target), '{team}')
  })

  test(`${target}: any prompt comes back unchanged, and no heading in it moves`, () => {
    const piece = fc.oneof(
      fc.constantFrom(
        '\n## x\n',
        '\n```\n',
        '```js',
        '`',
        '${x}',
        '$',
        '\\',
        '|',
        '"',
        "'",
        '\r\n',
        ' !',
        '\u2028',
        '\ud800',
        '\0',
      ),
      fc.string({ unit: 'binary', maxLength: 3 }),
    )
    const source = `<Workflow name="W" team={auditors}><Teammate worker={tester} description="d"><Prompt>{text}</Prompt></Teammate><TaskPipeline><TaskDef task={scan} prompt={text} /></TaskPipeline></Workflow>`
    const holds = (pieces) => {
      const text = pieces.join('')
      const [[, started], [, created]] = callsIn(
        Buffer.from(compile(source, target, { text })).toString(),
      )
      assert.equal([started.prompt, created.description], [text, text])
    }
    fc.assert(fc.property(fc.array(piece), holds), { seed: 6, numRuns: 200 })
  })
}

test('each error gives its place and its cause, and a Workflow with no Team only warns', () => {
  const task = (ref, more) => `<TaskDef task={${ref}} prompt="p" ${more} />`
  const cases = [
    ['<Workflow team={auditors} />', '1:1: Workflow requires a name prop'],
    [
      '<Workflow name="W" team={tester} />',
      '1:1: Workflow requires a team prop with a defineTeam() reference',
    ],
    [
      `<Workflow name="W" team={auditors}>${team}\n${team}</Workflow>`,
      '2:1: Workflow can only contain one Team child. Use separate Workflows for multiple teams.',
    ],
    [
      `<Workflow name="W" team={defineTeam('a')}>\n ${team}</Workflow>`,
      '2:2: Workflow team prop must match Team child. Workflow team: "a", Team child: "auditors"',
    ],
    [
      `<Workflow name="W" team={defineTeam('auditors')}>\n${team}</Workflow>`,
      '2:1: Workflow team prop must match',
    ],
    ['<Team team={auditors} />', '1:1: Team requires at least one Teammate'],
    ['<Team team={auditors}>\n<p /></Team>', '2:1: Team can only contain Teammate'],
    ['<TaskPipeline>\n<p /></TaskPipeline>', '2:1: TaskPipeline can only contain TaskDef'],
    [
      `<>\n${task('scan', 'blockedBy={[report]}')}${task('report', 'blockedBy={[scan]}')}</>`,
      '2:1: blockedBy has a cycle: "Scan" is blocked by "Report" is blocked by "Scan"',
    ],
    [
      task('scan', "blockedBy={[defineTask('Scan')]}"),
      '1:1: The task "Scan" is blocked by "Scan", which no TaskDef defines',
    ],
    [
      `<>${member}\n${task('scan', "owner={defineWorker('licences', 'Bash')}")}</>`,
      '2:1: Two workers have the name "licences"',
    ],
    ['<TaskDef task={scan} />', '1:1: TaskDef requires a prompt prop or a Prompt child'],
    [
      '<Teammate worker={tester} description="d" prompt="p"><Prompt /></Teammate>',
      '1:1: Teammate takes a prompt prop or a Prompt child, not both',
    ],
    [task('tester', ''), '1:1: TaskDef: task must be a defineTask() reference'],
    ['<Command name="../x" description="d" />', '1:1: Command: name must be a plain file name'],
    [
      '<Command name="x" description="d" folder="a/../.." />',
      '1:1: Command: folder must be a path inside',
    ],
    [task('scan', 'blockedby={[report]}'), '1:1: TaskDef takes no "blockedby"'],
    ['<div />', '1:1: <div> has no Markdown'],
  ]
  for (const target of TARGETS)
    for (const [source, error] of cases)
      assert.throws(
        () => compile(source, target),
        (it) => it.message.startsWith(`/team.tsx:${error}`),
        error,
      )
  assert.throws(
    () =>
      compile(
        `<Teammate worker={defineWorker('a b', 'Bash')} description="d" prompt="p" />`,
        'claude-code',
      ),
    /Claude Code takes a worker's name/,
  )
  assert.match(
    documentOf(task('scan', 'owner={tester}')).warnings[0],
    'No Teammate starts the owner "tester"',
  )
  assert.equal(documentOf('<Workflow name="W" team={auditors} />').warnings, [
    '/team.tsx:1:1: warning: Workflow "W" has no Team child',
  ])
})

test.run()
