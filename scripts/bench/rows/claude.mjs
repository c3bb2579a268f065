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
  /** Gives the two ways to a later turn: a follow-up, and a new conversation, which starts the program. */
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
    const begin = turn('start', { agentName: 'claude', prompt: TEXT, sandbox })
    await begin()
    // A program that was kept would have to end first.
    const afresh = async () => (await server.ok('POST', '/clean', {}), begin())
    return { followUp: turn('messages', { text: TEXT }), afresh }
  }
  const alone =
    (...flags) =>
    () =>
      untilModelIsAsked(async () => {
        const child = spawn('claude', ['-p', ...flags, TEXT], { cwd: repo, env, stdio: 'ignore' })
        assert.deepEqual(await once(child, 'exit'), [0, null])
      })
  const [inside, outside] = [await newTask(true), await newTask(false)]
  await alone()()

  const later = await interleaved({
    inside: inside.followUp,
    outside: outside.followUp,
    bare: alone('--continue'),
  })
  const continued = { beside: 'claude -p --continue', theirs: later.bare.ms }
  row('From Send until the model has a follow-up', later.outside.ms, continued)
  row('The same in a sandbox', later.inside.ms, continued)
  const first = await interleaved({ inside: inside.afresh, outside: outside.afresh, bare: alone() })
  const own = { beside: "Claude Code's own start", theirs: first.bare.ms }
  row("What the sandbox adds to a follow-up's start", later.inside.ms - later.outside.ms, own)
  row('To a turn that starts the program', first.inside.ms - first.outside.ms, own)
}
