import { Annotation, DeltaChannel, END, START, StateGraph } from '@langchain/langgraph'
import { SqliteSaver } from '@langchain/langgraph-checkpoint-sqlite'

export const open = async (database, { steps, chunk, synchronous, delta }) => {
  const checkpointer = SqliteSaver.fromConnString(database)
  checkpointer.db.pragma('journal_mode = WAL')
  checkpointer.db.pragma(`synchronous = ${synchronous}`)
  const items = delta
    ? () =>
        new DeltaChannel((all, writes) => all.concat(...writes), { initialValueFactory: () => [] })
    : Annotation({ reducer: (all, more) => [...all, ...more], default: () => [] })
  const graph = new StateGraph(Annotation.Root({ count: Annotation(), items }))
    .addNode('step', ({ count }) => ({ count: count + 1, ...(chunk && { items: [chunk(count)] }) }))
    .addEdge(START, 'step')
    .addConditionalEdges('step', ({ count }) => (count < steps ? 'step' : END))
    .compile({ checkpointer })
  return {
    run: (id) =>
      graph.invoke(
        { count: 0 },
        { configurable: { thread_id: id }, recursionLimit: steps + 10, durability: 'sync' },
      ),
    close: () => checkpointer.db.close(),
  }
}
