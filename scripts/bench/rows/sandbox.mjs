import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { say, startModel } from '@baton/testkit/model'
import { cleanEnvironment } from '@baton/testkit/programs'
import { makeRepo } from '@baton/testkit/scratch'
import { afterTest, startServer } from '@baton/testkit/server'
import { interleaved, row, untilStopped } from '../measure.mjs'

export default async () => {
  let askedAt = null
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
    const began = performance.now()
    await work()
    assert.ok(askedAt, 'The model was not asked.')
    return { ms: askedAt - began }
  }
  const turnsOfNewTask = async (sandbox) => {
    const { id } = await server.create()
    const body = { agentName: 'claude', prompt: 'Are you there, heron?', sandbox }
    const turn = async () => {
      await untilStopped(server, async () => (await server.post(id, 'start', body)).id)
      const task = await server.task(id)
      assert.deepEqual([task.sandbox, task.agentChain.at(-1).output], [sandbox, 'Ready.'])
    }
    await turn()
    return () => untilModelIsAsked(turn)
  }
  const alone = async () => {
    const child = spawn('claude', ['-p', 'Are you there, heron?'], {
      cwd: repo,
      env,
      stdio: 'ignore',
    })
    assert.deepEqual(await once(child, 'exit'), [0, null])
  }
  const { inside, outside, bare } = await interleaved({
    inside: await turnsOfNewTask(true),
    outside: await turnsOfNewTask(false),
    bare: () => untilModelIsAsked(alone),
  })
  row("What the sandbox adds to a turn's start", inside.ms - outside.ms, {
    beside: "Claude Code's own start",
    theirs: bare.ms,
  })
}
