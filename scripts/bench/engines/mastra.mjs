import { Mastra } from '@mastra/core/mastra'
import { createStep, createWorkflow } from '@mastra/core/workflows'
import { LibSQLStore } from '@mastra/libsql'
import { z } from 'zod'

export const open = async (database, { steps, chunk }) => {
  const state = z.object({ count: z.number(), items: z.array(z.string()) })
  const schemas = { inputSchema: state, outputSchema: state }
  const step = createStep({
    id: 'step',
    ...schemas,
    execute: async ({ inputData: { count, items } }) => ({
      count: count + 1,
      items: chunk ? [...items, chunk(count)] : items,
    }),
  })
  const loop = createWorkflow({ id: 'loop', ...schemas })
    .dountil(step, async ({ inputData }) => inputData.count >= steps)
    .commit()
  const storage = new LibSQLStore({ id: 'bench', url: `file:${database}` })
  const mastra = new Mastra({ workflows: { loop }, storage, logger: false })
  await storage.init()
  const run = async (runId) =>
    (
      await (
        await mastra.getWorkflow('loop').createRun({ runId })
      ).start({ inputData: { count: 0, items: [] } })
    ).result
  return { run, close: () => storage.close?.() }
}
