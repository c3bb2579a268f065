// Knows what keeps running in each task's worktree between requests, such as a preview or a shell.
import type { WarmPrograms } from '@baton/agents'
import * as E from 'fp-ts/lib/Either.js'
import type { Failure, Fallible } from '../engine/failure.js'

const FOLDER_GOES = "The task's worktree was removed."
const IS_GOING = "The task's worktree is being removed."
const SERVER_STOPS = 'Baton is stopping.'

export interface Occupant {
  /** Aborts its work with this reason, and waits until that is over. */
  readonly end: (reason: string) => Promise<void>
  readonly signal: AbortSignal
}

export interface Occupants {
  /** Begins `work`, which must clean up and settle once its signal aborts. */
  readonly admit: (
    taskId: string,
    work: (stay: AbortController) => Promise<unknown>,
  ) => E.Either<Failure, Occupant>
  /** Ends the task's occupants, and admits none until `work` is over. */
  readonly whileVacant: <A>(taskId: string, work: Fallible<A>) => Fallible<A>
  /** Ends them all, and admits no more. */
  readonly close: () => Promise<void>
}

interface OfTask {
  readonly taskId: string
}

export const createOccupants = (
  report: (error: unknown) => void,
  warmPrograms: Pick<WarmPrograms, 'end' | 'close'> | null = null,
): Occupants => {
  const present = new Set<Occupant & OfTask>()
  const vacancies = new Set<OfTask>()
  let isClosed = false

  const endAll = (occupants: readonly Occupant[], reason: string): Promise<unknown> =>
    Promise.all(occupants.map(({ end }) => end(reason)))

  return {
    admit: (taskId, work) => {
      if (isClosed || [...vacancies].some((it) => it.taskId === taskId))
        return E.left({ kind: 'conflict', detail: isClosed ? SERVER_STOPS : IS_GOING })
      const stay = new AbortController()
      const over: Promise<void> = work(stay)
        .catch(report)
        .then(() => void present.delete(occupant))
      const end: Occupant['end'] = (reason) => (stay.abort(reason), over)
      const occupant = { taskId, signal: stay.signal, end }
      present.add(occupant)
      return E.right(occupant)
    },

    whileVacant: (taskId, work) => async () => {
      const vacancy = { taskId }
      const own = [...present].filter((it) => it.taskId === taskId)
      vacancies.add(vacancy)
      return Promise.all([endAll(own, FOLDER_GOES), warmPrograms?.end(taskId)])
        .then(work)
        .finally(() => vacancies.delete(vacancy))
    },

    close: async () => {
      isClosed = true
      await Promise.all([endAll([...present], SERVER_STOPS), warmPrograms?.close()])
    },
  }
}
