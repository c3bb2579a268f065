// Sees to it that a merge's conflicts are resolved before the run goes on.
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { CONFLICT_MARKER, conflictPrompt } from '@baton/shared/internal'
import { runToEnd } from './nodes/agent.js'
import type { NodeContext } from './types.js'

const stillMarked = async (cwd: string, files: readonly string[]): Promise<readonly string[]> => {
  const texts = await Promise.all(
    files.map((file) => readFile(join(cwd, file), 'latin1').catch(() => '')),
  )
  return files.filter((_, at) => RegExp(CONFLICT_MARKER, 'm').test(texts[at] ?? ''))
}

/** The resolver has one try. After that the user is asked, until no marker is left. */
export const resolveConflicts = async <S>(
  context: NodeContext<S>,
  resolver: string | undefined,
  title: string,
  conflicts: readonly string[],
): Promise<void> => {
  let files = conflicts
  for (let round = 0; files.length > 0; round++) {
    const prompt = conflictPrompt(`the parallel work "${title}"`, files)
    const question =
      `The changes of "${title}" conflict with those merged before them, in ${files.join(', ')}. ` +
      `Resolve that in ${context.cwd} and reply "done", or say how an agent should resolve it.`
    files = await context.once(`round ${round}`, async (inner) => {
      const [answer = ''] = round === 0 && resolver ? [] : await inner.ask([question])
      if (!/^\W*(done|resolved|ok)\W*$/i.test(answer))
        await runToEnd(inner, {
          agent: resolver ?? 'developer',
          prompt: answer ? `${prompt}\n\nThe user says: ${answer}` : prompt,
        })
      return stillMarked(inner.cwd, files)
    })
  }
}
