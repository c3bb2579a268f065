import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { startServer } from '@baton/testkit/server'
import { addWorkflow, phasesOf, startWorkflow } from '@baton/testkit/workflows'
import { interleaved, row, untilStopped } from '../measure.mjs'

const program = fileURLToPath(new URL('../engines/run.mjs', import.meta.url))
const env = {
  TMPDIR: process.env.TMPDIR,
  MASTRA_TELEMETRY_DISABLED: '1',
  LANGSMITH_TRACING: 'false',
}

const engines = (shape, names) =>
  Object.fromEntries(
    Object.entries(names).map(([name, options]) => [
      name,
      () =>
        JSON.parse(
          execFileSync(
            process.execPath,
            [
              program,
              JSON.stringify({ engine: name, synchronous: 'NORMAL', ...shape, ...options }),
            ],
            { env },
          ),
        ),
    ]),
  )

const throughServer = async ({ steps, runs }) => {
  const server = await startServer()
  addWorkflow(
    server,
    'loop',
    `({ toolNode }) => ({ initialState: { count: 0 }, maxSteps: ${steps}, nodes: [
    toolNode({ id: 'step', execute: ({ state }) => ({ stateUpdate: { count: state.count + 1 }, goto: state.count + 2 < ${steps} ? 'step' : 'last' }) }),
    toolNode({ id: 'last', phaseName: 'Last', execute: ({ state }) => ({ message: String(state.count + 1) }) })] })`,
  )
  await server.all('/workflows')
  return async () => {
    let ids
    const time = await untilStopped(
      server,
      async () =>
        (ids = await Promise.all(
          Array.from({ length: runs }, () => startWorkflow(server, 'loop')),
        )),
    )
    for (const id of ids) assert.equal((await phasesOf(server, id))[0].message, `[Last] ${steps}`)
    return time
  }
}

const noOps = async (work, shape) => {
  const normal = await interleaved(
    engines(shape, { baton: {}, langgraph: {}, mastra: {}, insert: {} }),
  )
  row(`${work}, NORMAL`, normal.baton.ms, {
    beside: 'LangGraph',
    theirs: normal.langgraph.ms,
    asSpeedUp: true,
  })
  row('', normal.baton.ms, { beside: 'Mastra', theirs: normal.mastra.ms, asSpeedUp: true })
  row('', normal.baton.ms, { beside: 'bare inserts', theirs: normal.insert.ms })
  const full = await interleaved({
    ...engines({ ...shape, synchronous: 'FULL' }, { baton: {}, langgraph: {}, insert: {} }),
    server: await throughServer(shape),
  })
  row(`${work}, FULL`, full.baton.ms, {
    beside: 'LangGraph',
    theirs: full.langgraph.ms,
    asSpeedUp: true,
  })
  row('', full.baton.ms, { beside: 'bare inserts', theirs: full.insert.ms })
  row('The same through the server', full.server.ms, {
    beside: 'LangGraph',
    theirs: full.langgraph.ms,
  })
}

export default async () => {
  await noOps('1,000 no-op steps', { steps: 1000, runs: 1 })
  await noOps('100 runs of 10 steps at once', { steps: 10, runs: 100 })
  const subjects = {
    baton: {},
    long: { engine: 'baton', steps: 10_000 },
    langgraph: {},
    delta: { engine: 'langgraph', delta: true },
    mastra: {},
  }
  const { baton, long, langgraph, delta, mastra } = await interleaved(
    engines({ steps: 1000, runs: 1, appends: true }, subjects),
  )
  for (const [at, [beside, { ms }]] of Object.entries({
    LangGraph: langgraph,
    'LangGraph with DeltaChannel': delta,
    Mastra: mastra,
  }).entries())
    row(at === 0 ? '1,000 steps that each append 2 KB' : '', baton.ms, {
      beside,
      theirs: ms,
      asSpeedUp: true,
    })
  row('Their store', baton.mb, { unit: 'MB' })
  row('10,000 such steps', long.ms, { beside: '1,000', theirs: baton.ms })
}
