import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { CONFLICT_MARKER, conflictPrompt } from '@baton/domain/workflow-protocol'
import type { NodeContext } from '../definition/types.js'
import { runAgentOrFail } from '../nodes/agent.js'

type Files = readonly string[]

const filesWithMarkers = async (cwd: string, files: Files): Promise<Files> => {
  const reads = files.map((file) => readFile(join(cwd, file), 'latin1').catch(() => ''))
  const texts = await Promise.all(reads)
  return files.filter((_, at) => RegExp(CONFLICT_MARKER, 'm').test(texts[at] ?? ''))
}

/** Gives the resolver agent one try, then asks the user until no conflict marker is left. */
export const resolveConflicts = async <S>(
  context: NodeContext<S>,
  resolver: string | undefined,
  title: string,
  conflicts: Files,
): Promise<void> => {
  let files = conflicts
  for (let round = 0; files.length > 0; round++) {
    const prompt = conflictPrompt(`the parallel work "${title}"`, files)
    const question =
      `The changes of "${title}" conflict with those merged before them, in ${files.join(', ')}. ` +
      `Resolve that in ${context.cwd} and reply "done", or say how an agent should resolve it.`
    files = await context.once(`round ${round}`, async (inner) => {
      const [answer = ''] = round === 0 && resolver ? [] : await inner.ask([question])
      const advice = answer && `\n\nThe user says: ${answer}`
      if (!/^\W*(done|resolved|ok)\W*$/i.test(answer))
        await runAgentOrFail(inner, { agent: resolver ?? 'developer', prompt: prompt + advice })
      return filesWithMarkers(inner.cwd, files)
    })
  }
}
