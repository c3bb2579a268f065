import fc from 'fast-check'
import * as assert from 'uvu/assert'
import { read, until } from '@baton/testkit/scratch'
import { serverSuite, startServer } from '@baton/testkit/server'
import { addWorkflow, phasesOf, startWorkflow } from '@baton/testkit/workflows'

const test = serverSuite('a workflow through crashes')

const LAPS = 6
const lap = ['s', 'a', 'b', 'c', 'j']

/** Each execution notes its node and its lap, which together name one step. */
const looping = ({ signal, defineWorkflow, subgraphNode }) => {
  const note = async (id, { state, prompt, runAgent }) => {
    signal(prompt, `${id}${state.laps} `)
    if (id === 'a') await runAgent({ agent: 'developer', prompt: 'Work' })
    await new Promise((go) => setTimeout(go, 15))
    return {
      stateUpdate: {
        log: [`${id}${state.laps}@${state.log.length}`],
        ...(id === 'j' && { laps: state.laps + 1 }),
      },
    }
  }
  const node = (id) => ({ id, phaseName: id, execute: (context) => note(id, context) })
  const inner = defineWorkflow({
    name: 'inner',
    initialState: { log: [], laps: 0 },
    nodes: [node('c')],
  })
  return {
    initialState: { log: [], laps: 0 },
    reducers: { log: (all, more) => [...all, ...more] },
    nodes: [
      ...['s', 'a', 'b', 'j'].map(node),
      subgraphNode({
        id: 'sub',
        workflow: inner,
        input: ({ state }) => state,
        outputMapper: ({ log }) => ({ stateUpdate: { log } }),
      }),
      { id: 'end', phaseName: 'End', execute: ({ state }) => ({ message: state.log.join(' ') }) },
    ],
    edges: [
      ...['s a', 's b', 'b sub', 'a j', 'sub j'].map((it) => ({
        from: it.split(' ')[0],
        to: it.split(' ')[1],
      })),
      { from: 'j', to: 's', when: ({ laps }) => laps < 6 },
      { from: 'j', to: 'end', when: ({ laps }) => laps >= 6 },
    ],
  }
}

test('killed at seeded points, it ends in the same state and repeats no finished step', async () => {
  const server = await startServer({
    agents: { developer: { provider: 'command', command: ['echo', 'ok'] } },
  })
  addWorkflow(server, 'loop', looping)
  const executions = (name) => read(server.signals, name).trim().split(' ').filter(Boolean)
  const finalState = async (id) =>
    (await server.reach(id, 'completed')) && (await phasesOf(server, id)).at(-1).message
  const expected = await finalState(await startWorkflow(server, 'loop', { prompt: 'calm' }))
  assert.is(executions('calm').length, LAPS * lap.length)

  const plans = fc.sample(
    fc.array(fc.integer({ min: 2, max: 5 }), { minLength: 5, maxLength: 5 }),
    { seed: 12, numRuns: 3 },
  )
  for (const [round, gaps] of plans.entries()) {
    const prompt = `run ${round}`
    server.signal(prompt)
    const id = await startWorkflow(server, 'loop', { prompt })
    const sealed = []
    const resumeIfAsked = async () =>
      (await server.task(id)).status.reason === 'interrupted' && server.post(id, 'resume')
    for (const gap of gaps) {
      const target = Math.min(executions(prompt).length + gap, LAPS * lap.length)
      await until(async () => (await resumeIfAsked(), executions(prompt).length >= target))
      const phases = await phasesOf(server, id)
      await server.run.stop('SIGKILL')
      const finished = lap.flatMap((node) =>
        phases
          .filter((it) => it.nodeId === node && it.status === 'completed')
          .map((_, at) => `${node}${at}`),
      )
      sealed.push({ finished, count: executions(prompt).length })
      await server.boot()
    }
    await resumeIfAsked()
    assert.is(await finalState(id), expected)
    for (const { finished, count } of sealed)
      assert.equal(
        executions(prompt)
          .slice(count)
          .filter((it) => finished.includes(it)),
        [],
      )
    assert.ok(executions(prompt).length > LAPS * lap.length, 'some step was interrupted')
    assert.equal(
      [(await phasesOf(server, id)).length, (await server.task(id)).agentChain.length],
      [LAPS * lap.length + 1, LAPS],
    )
  }
})

test.run()
