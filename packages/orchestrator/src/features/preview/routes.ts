import { keyedQueue } from '@baton/process'
import type { Preview } from '@baton/shared/internal'
import { commandText } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, fromPromise, skip, type Fallible } from '../../engine/failure.js'
import { inQueue } from '../../engine/waiting.js'
import { defineRoutes } from '../../http/handler.js'
import type { LocalTask } from '../../ports/tasks.js'
import type { WorktreePorts } from '../worktrees/prepare.js'
import { isLive, startPreview, type StartedPreview } from './preview.js'
import { readPreviewSettings, whyNoPreviews } from './settings.js'

/** How many previews that have ended keep their log. */
const ENDED_KEPT = 50
const STOPPED = 'It was stopped.'
const NEVER_STARTED: Preview = { state: 'stopped', url: null, command: null, log: '', detail: null }

export const previewRoutes = defineRoutes((ports: WorktreePorts) => {
  const { tasks } = ports
  /** Each task's latest, oldest first. */
  const previews = new Map<string, StartedPreview>()
  const changes = keyedQueue()
  const problem = whyNoPreviews(ports)

  const find = (id: string): Fallible<LocalTask> => TE.map(tasks.locate)(tasks.read(id))

  const remember = (id: string, preview: StartedPreview): void => {
    previews.delete(id)
    const ended = [...previews].filter(([, it]) => !isLive(it.describe()))
    for (const [old] of ended.slice(0, -ENDED_KEPT)) previews.delete(old)
    previews.set(id, preview)
  }

  /** One that is not live is described with the command that a start would run, or why none would. */
  const describe = ({ id, repoPath }: LocalTask): Fallible<Preview> => {
    previews.get(id)?.noteUse()
    const latest = previews.get(id)?.describe() ?? NEVER_STARTED
    if (isLive(latest)) return TE.right(latest)
    return pipe(
      readPreviewSettings(ports, repoPath),
      TE.match(
        ({ detail }): Preview => ({ ...latest, command: null, detail: problem ?? detail }),
        ({ dev }) => ({ ...latest, command: commandText(dev), detail: problem ?? latest.detail }),
      ),
      TE.fromTask,
    )
  }

  const stop = ({ id }: LocalTask): Fallible<unknown> =>
    fromPromise(async () => previews.get(id)?.end(STOPPED))

  const start = (task: LocalTask): Fallible<unknown> => {
    if (problem) return fail('unusable', problem)
    if (previews.get(task.id)?.signal.aborted === false) return skip
    return pipe(
      // One that is on its way out is waited for.
      stop(task),
      TE.flatMap(() => readPreviewSettings(ports, task.repoPath)),
      TE.flatMapEither((settings) =>
        E.map((it: StartedPreview) => remember(task.id, it))(
          startPreview(ports, task.id, settings),
        ),
      ),
    )
  }

  const stopOrDismiss = (task: LocalTask): Fallible<unknown> =>
    previews.get(task.id)?.describe().state === 'failed'
      ? TE.fromIO(() => previews.delete(task.id))
      : stop(task)

  const change = (id: string, act: (task: LocalTask) => Fallible<unknown>): Fallible<Preview> =>
    inQueue(changes, id, pipe(find(id), TE.tap(act), TE.flatMap(describe)))

  return {
    getPreview: ({ params }) => TE.flatMap(find(params.id), describe),
    startPreview: ({ params }) => change(params.id, start),
    stopPreview: ({ params }) => change(params.id, stopOrDismiss),
  }
})
