import { createExecutor, END, toolNode } from '../../../dist/workflow.js'

export const open = async (database, { steps, chunk, synchronous }) => {
  const step = toolNode({
    id: 'step',
    execute: ({ state: { count } }) => ({
      stateUpdate: { count: count + 1, ...(chunk && { items: [chunk(count)] }) },
      goto: count + 1 < steps ? 'step' : END,
    }),
  })
  const reducers = { items: (all, more) => [...all, ...more] }
  const executor = createExecutor(
    {
      name: 'loop',
      initialState: { count: 0, items: [] },
      reducers,
      maxSteps: steps,
      nodes: [step],
    },
    { database, synchronous },
  )
  const run = async (runId) => {
    let last
    for await (last of executor.stream({ runId })) if (last.error) throw new Error(last.error)
    return last.state
  }
  return { run, close: executor.close }
}
