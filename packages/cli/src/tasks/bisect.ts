// `baton bisect`.
import type { Task } from '@baton/shared'
import { plural } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { exitCodes, printResult, printStatus, sanitize } from '../core/terminal.js'
import { shortId } from './describe.js'
import { indent } from './entry-text.js'
import { request, type Attempt } from './request.js'
import { withTask, type SessionOptions } from './session.js'
import { waitForStop } from './watch.js'
import { quoted } from '../core/words.js'

/** The output may be long, so the answer comes after it. */
const describeBisect = ({ bisect, agentChain }: Task): string => {
  const handoff = agentChain[bisect?.handoffIndex ?? -1]
  const files = handoff?.changed?.files.map(({ path }) => path) ?? []
  return [
    bisect?.output && `${bisect.command} wrote:\n${indent(bisect.output.trimEnd(), '  ')}`,
    `${bisect?.detail} That took ${plural(bisect?.runs ?? 0, 'run')}.`,
    handoff && `${handoff.agentName} was told:\n${indent(handoff.input, '  ')}`,
    files.length > 0 && `It changed ${files.join(', ')}.`,
  ]
    .filter(Boolean)
    .join('\n\n')
}

export const bisect = (
  typed: string,
  words: readonly string[],
  options: SessionOptions,
): Promise<number> =>
  withTask(typed, options, (session, before) => {
    const command = words.length > 1 ? words.map(quoted).join(' ') : words[0]
    // One that a crash has left running is simply followed.
    const goesOn =
      before.bisect?.state === 'running' &&
      (command ?? before.bisect.command) === before.bisect.command
    const begin: Attempt<unknown> = goesOn
      ? TE.right(null)
      : request(session, 'bisectTask', { params: before, body: { command } })
    return pipe(
      begin,
      TE.flatMap(() => waitForStop(session, before.id, before, options)),
      TE.map((task) => {
        printResult(options, task, sanitize(describeBisect(task)))
        if (task.bisect?.state !== 'found') return exitCodes.failed
        const place = `${shortId(task.id)} ${task.bisect.handoffIndex}`
        printStatus(`Next: baton rewind ${place}, or baton fork ${place}`)
        return exitCodes.done
      }),
    )
  })
