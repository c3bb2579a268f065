// What every provider must do, shown with its real program and a scripted model.
import { existsSync, readdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import * as assert from 'uvu/assert'
import { baton, hang, refuse, say, startModel, TOKENS } from '@baton/testkit/model'
import { cleanEnvironment } from '@baton/testkit/programs'
import { read, tempFolder, until } from '@baton/testkit/scratch'
import { afterTest, serverSuite, startServer } from '@baton/testkit/server'
import { claude } from './programs/claude.js'
import { codex } from './programs/codex.js'
import { gemini } from './programs/gemini.js'
import { opencode } from './programs/opencode.js'
import { sandboxJourney } from './sandbox-journey.js'
import { workingJourneys } from './working-journeys.js'

/** Each program's own tools, where it keeps conversations, and how to sign in to it. */
export const programs = { 'claude-code': claude, codex, gemini, opencode }

export const complete = baton('report_completion', { status: 'complete', summary: 'Done' })

/** `configure(env)` may change the programs' settings before the server starts. */
export const serveWithModel = async (script, names, agents, { configure, ...options } = {}) => {
  const model = await startModel(script)
  afterTest(model.stop)
  const env = cleanEnvironment(names, model.url)
  configure?.(env)
  const server = await startServer({ agents, env, ...options })
  return { model, server }
}

/** The processes whose working folder is `folder`. */
const processesIn = (folder) =>
  readdirSync('/proc').filter((pid) => {
    try {
      return (
        /^\d+$/.test(pid) &&
        readlinkSync(`/proc/${pid}/cwd`) === folder &&
        readFileSync(`/proc/${pid}/cmdline`).length > 0
      )
    } catch {
      return false
    }
  })

const serverFor =
  (provider, { name, configure }) =>
  (script, fields = {}, options = {}) =>
    serveWithModel(script, [name], { worker: { provider, ...fields } }, { ...options, configure })

const heard = (model, text) => model.requests.at(-1).messages.some((it) => it.text.includes(text))

/** A conversation and a permission: what CI runs with the programs that are slow to start. */
export const essentials = (provider, program = programs[provider]) => {
  const test = serverSuite(program.title ?? provider)
  const { name, write, run } = program
  const serve = serverFor(provider, program)

  test('it edits, streams, uses the tools, goes on with its conversation, and counts each turn once', async () => {
    const { model, server } = await serve(
      {
        'is broken, heron': [
          write('notes.txt', 'one'),
          say('Which of the usage pages do you mean?'),
        ],
        'is what I mean': [baton('ask_user', { questions: ['Sure?'] }), say('Asked.')],
        'The user has answered': [complete, say('Mended.')],
      },
      { model: provider === 'claude-code' ? 'haiku' : 'sonnet' },
    )
    const id = await server.start('worker', { prompt: '/usage is broken, heron' })
    const { worktree } = await server.reach(id, 'no_report')
    assert.is(read(worktree, 'notes.txt').trim(), 'one')
    assert.ok(heard(model, '/usage is broken, heron') && heard(model, 'You are worker.'))
    assert.ok(
      model.bodies.some(
        (body) => body.includes('report_completion') && body.includes('blockedReason'),
      ),
    )
    assert.is(/haiku|sonnet/.test(model.requests[0].model), provider === 'claude-code')

    await server.post(id, 'messages', { text: '/init is what I mean' })
    await server.reach(id, 'awaiting_input')
    await server.post(id, 'answers', { answers: ['Yes'] })
    const { agentChain, usage } = await server.reach(id, 'completed')
    assert.equal(
      agentChain.map((it) => [it.input, it.output]),
      [
        ['/usage is broken, heron', 'Which of the usage pages do you mean?'],
        ['/init is what I mean', 'Mended.'],
      ],
    )
    assert.ok(heard(model, 'heron'), 'the program kept the conversation')
    assert.equal(
      agentChain.map((it) => [
        it.usage.inputTokens / TOKENS.input,
        it.usage.outputTokens / TOKENS.output,
      ]),
      [
        [2, 2],
        [4, 4],
      ],
    )
    assert.is(usage.inputTokens, 6 * TOKENS.input)
    if (provider === 'claude-code')
      assert.ok(
        Math.abs(usage.costUsd - 3 * agentChain[0].usage.costUsd) < 1e-9 && usage.costUsd > 0,
      )
    else assert.is(usage.costUsd, null)

    const activity = await server.activity(id, '?raw=true')
    const ofType = (type) => activity.filter((it) => it.type === type)
    assert.is(
      ofType('text')
        .map((it) => it.content)
        .join(''),
      'Which of the usage pages do you mean?Asked.Mended.',
    )
    assert.equal([ofType('tool_call').length, ofType('tool_result').length], [3, 3])
    assert.match(ofType('tool_call')[0].metadata.raw, 'notes.txt')
  })

  test('a command that is not listed waits for the user, who allows or denies it', async () => {
    const append = (file) => `node -e "fs.appendFileSync('${file}', 'x')"`
    const outside = join(tempFolder(), 'outside.txt')
    const { model, server } = await serve(
      {
        'Run them': [
          ...(name === 'codex' ? [run("sed -n '1,9p' README.md")] : []),
          ...(['claude', 'codex'].includes(name) ? [run('git status')] : []),
          run('node --version'),
          run('mkdir made'),
          run(append('a')),
          run(append('a')),
          run(append('b')),
          say('Tried.'),
        ],
        'not on a Friday': [write(outside, 'no'), say('Understood.')],
      },
      { tools: ['Write', 'Bash(node --version)', 'Bash(mkdir:*)'] },
    )
    const id = await server.start('worker', { prompt: 'Run them' })
    const decide = async (text, body) => {
      const { status, permissions, agentChain } = await server.reach(id, 'permission')
      assert.match(permissions[0].detail, text)
      assert.is(agentChain[0].state, 'waiting')
      await server.post(id, `permissions/${status.permissionId}`, body)
      assert.is(
        (await server.send('POST', `/tasks/${id}/permissions/${status.permissionId}`, body)).status,
        409,
      )
    }
    await decide('appendFileSync', { decision: 'task' })
    await decide('appendFileSync', { decision: 'deny', reason: 'not on a Friday' })
    const { worktree } = await server.reach(
      id,
      (task) => task.permissions[0]?.detail === outside || task.status.reason === 'no_report',
    )
    assert.equal(
      [read(worktree, 'a'), existsSync(join(worktree, 'b')), existsSync(join(worktree, 'made'))],
      ['xx', false, true],
    )
    assert.ok(
      model.bodies.some((body) => body.includes('not on a Friday')),
      'the model was told the reason',
    )
    assert.not(existsSync(outside))
    const decisions = (await server.history(id)).filter(
      (it) => it.eventType === 'permission_decided',
    )
    assert.equal(
      decisions.map(({ data }) => [data.decision, data.by]),
      [
        ['task', 'user'],
        ['once', 'earlier decision'],
        ['deny', 'user'],
      ],
    )
  })

  return test
}

export const conformance = (provider, program = programs[provider]) => {
  const test = essentials(provider, program)
  const { write, run, memory, login } = program
  const serve = serverFor(provider, program)

  test('a conversation that it has lost is rebuilt from the record', async () => {
    const { model, server } = await serve({
      'Remember the heron': [say('A grey bird.')],
      'lost that conversation': [complete, say('Found.')],
    })
    const id = await server.start('worker', { prompt: 'Remember the heron' })
    await server.reach(id, 'no_report')
    rmSync(join(server.env.HOME, memory), { recursive: true })
    await server.post(id, 'messages', { text: 'Which bird?' })
    const [followUp] = (await server.reach(id, 'completed')).agentChain[1].followUps
    assert.is(followUp.reason, 'rebuilt')
    assert.match(followUp.input, /heron[^]*A grey bird[^]*Which bird/)
    assert.ok(heard(model, followUp.input))
  })

  test('as a planner it cannot change a file, and nobody is asked', async () => {
    const { server } = await serve({
      'A task': [
        write('plan.txt', 'no'),
        run('node -e "fs.mkdirSync(\'made\')"'),
        baton('submit_plan', { summary: 'A plan' }),
        say('Planned.'),
      ],
    })
    const { id } = await server.create()
    await server.post(id, 'plan', { agentName: 'worker' })
    assert.equal(readdirSync((await server.reach(id, 'planned')).worktree).sort(), [
      '.git',
      'README.md',
    ])
  })

  test('a bad login fails with the command that mends it, and a limit pauses; neither is output', async () => {
    const { server } = await serve({
      'Bad login': [refuse(401, 'bad key', 'authentication_error')],
      'Too fast': [refuse(429, 'slow down', 'rate_limit_error')],
    })
    const failed = await server.reach(
      await server.start('worker', { prompt: 'Bad login' }),
      'failed',
    )
    assert.match(failed.status.message, `Run \`${login}\``)
    const paused = await server.reach(await server.start('worker', { prompt: 'Too fast' }), 'quota')
    assert.ok(paused.status.until > paused.updatedAt)
    assert.equal(
      [failed, paused].map((it) => it.agentChain[0].output),
      ['', ''],
    )
  })

  test('a cancel in the middle of a model call leaves no process', async () => {
    const { model, server } = await serve({ 'Think hard': [hang()] })
    const id = await server.start('worker', { prompt: 'Think hard' })
    await until(() => model.requests.length > 0)
    const { worktree } = await server.task(id)
    assert.ok(processesIn(worktree).length > 0)
    const { agentChain } = await server.post(id, 'cancel')
    assert.equal(
      [agentChain[0].outcome, agentChain[0].output, processesIn(worktree)],
      ['cancelled', '', []],
    )
  })

  sandboxJourney(test, program, serve)
  workingJourneys(test, provider, program, serve)
  return test
}
