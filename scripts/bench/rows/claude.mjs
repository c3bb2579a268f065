import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { say, startModel } from '@baton/testkit/model'
import { cleanEnvironment } from '@baton/testkit/programs'
import { makeRepo } from '@baton/testkit/scratch'
import { afterTest, startServer } from '@baton/testkit/server'
import { interleaved, row, untilStopped } from '../measure.mjs'

const TEXT = 'Are you there, heron?'

export default async () => {
  let [beganAt, askedAt] = [0, null]
  const answer = () => {
    askedAt ??= performance.now()
    return say('Ready.')()
  }
  const model = await startModel({ heron: [answer] })
  afterTest(model.stop)
  const env = cleanEnvironment(['claude'], model.url)
  const repo = makeRepo()
  const server = await startServer({ repo, env, agents: { claude: { provider: 'claude-code' } } })

  const untilModelIsAsked = async (work) => {
    askedAt = null
    beganAt = performance.now()
    await work()
    assert.ok(askedAt, 'The model was not asked.')
    return { ms: askedAt - beganAt }
  }
  const newTask = async (sandbox) => {
    const { id } = await server.create()
    const turn = (action, body) => () =>
      untilModelIsAsked(async () => {
        await untilStopped(server, async () => {
          beganAt = performance.now()
          await server.post(id, action, body)
          return id
        })
        const task = await server.task(id)
        assert.deepEqual([task.sandbox, task.agentChain.at(-1).output], [sandbox, 'Ready.'])
      })
    return {
      start: turn('start', { agentName: 'claude', prompt: TEXT, sandbox }),
      followUp: turn('messages', { text: TEXT }),
    }
  }
  const alone =
    (...flags) =>
    () =>
      untilModelIsAsked(async () => {
        const child = spawn('claude', ['-p', ...flags, TEXT], { cwd: repo, env, stdio: 'ignore' })
        assert.deepEqual(await once(child, 'exit'), [0, null])
      })
  const twoStartedTasks = async () => {
    const [inside, outside] = [await newTask(true), await newTask(false)]
    for (const { start } of [inside, outside]) await start()
    return { inside, outside }
  }
  const { inside, outside } = await twoStartedTasks()
  await alone()()

  const later = await interleaved({
    inside: inside.followUp,
    outside: outside.followUp,
    bare: alone('--continue'),
  })
  const continued = { beside: 'claude -p --continue', theirs: later.bare.ms }
  row('From Send until the model has a follow-up', later.outside.ms, continued)
  row('The same in a sandbox', later.inside.ms, continued)

  /** Claude Code's own start comes before each turn, so that neither turn meets the other's ending. */
  const addedBySandbox = async (turn) => {
    const measure = async (sandbox) => {
      await server.ok('POST', '/clean', {})
      const own = await alone()()
      return { ...(await turn(sandbox)), own: own.ms }
    }
    const pair = async () => {
      const [a, b] = [await measure(true), await measure(false)]
      return { ms: a.ms - b.ms, own: (a.own + b.own) / 2 }
    }
    const { ms, own } = (await interleaved({ pair })).pair
    return [ms, { beside: "Claude Code's own start", theirs: own }]
  }
  const tasks = await twoStartedTasks()
  const [added, own] = await addedBySandbox((sandbox) =>
    tasks[sandbox ? 'inside' : 'outside'].start(),
  )
  row("What the sandbox adds to a turn's start", added, own)
  row('To a follow-up in a running program', later.inside.ms - later.outside.ms, own)
  const first = await addedBySandbox(async (sandbox) => (await newTask(sandbox)).start())
  row("To a task's Start, with its worktree and git folder", ...first)
}
