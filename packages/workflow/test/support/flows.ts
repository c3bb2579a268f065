import { createExecutor, defineWorkflow, toolNode } from '../../src/index.js'

/** A node that logs its id. `more` is laid over its result, or gives what is. */
export const logs = (id, more = {}) =>
  toolNode({
    id,
    execute: async (context) => ({
      stateUpdate: { log: [id] },
      ...(typeof more === 'function' ? await more(context) : more),
    }),
  })

export const edges = (...pairs) =>
  pairs.map((pair) => ({ from: pair.split(' ')[0], to: pair.split(' ')[1] }))

export const flow = (nodes, more = {}) =>
  defineWorkflow({
    name: 'flow',
    initialState: { log: [] },
    reducers: { log: (all, added) => [...all, ...added] },
    nodes,
    ...more,
  })

export const collect = async (stream) => {
  const steps = []
  for await (const step of stream) steps.push(step)
  return steps
}

export const runOf = (workflow, asked, options) =>
  collect(createExecutor(workflow, options).stream(asked))

export const trail = async (workflow, options) => {
  const last = (await runOf(workflow, {}, options)).at(-1)
  return last.error ?? last.state.log.join(' ')
}
