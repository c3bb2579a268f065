// One run of a task's preview, and its state.
import type { Preview } from '@baton/shared/internal'
import { commandText } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { toFailure, type Failure } from '../../engine/failure.js'
import type { Occupant } from '../../ports/occupants.js'
import type { WorktreePorts } from '../worktrees/prepare.js'
import { createLog } from './log.js'
import type { PreviewSettings } from './settings.js'

export interface StartedPreview extends Occupant {
  readonly describe: () => Preview
  /** Puts off its end for want of use. */
  readonly noteUse: () => void
}

export const isLive = ({ state }: Preview): boolean => state === 'starting' || state === 'running'

const durationOf = (seconds: number): string =>
  seconds % 60 === 0 ? `${seconds / 60} min` : `${seconds} s`

export const startPreview = (
  ports: WorktreePorts,
  taskId: string,
  settings: PreviewSettings,
): E.Either<Failure, StartedPreview> => {
  const log = createLog()
  let now: Omit<Preview, 'log' | 'command'> = { state: 'starting', url: null, detail: null }
  let idle: NodeJS.Timeout | null = null
  const noteUse = (): void => void idle?.refresh()
  const onRunning = (url: string): void => {
    now = { state: 'running', url, detail: null }
    noteUse()
  }

  const work = async (stay: AbortController): Promise<void> => {
    const unused = `Nobody had used it for ${durationOf(settings.idleSeconds)}.`
    idle = setTimeout(() => stay.abort(unused), settings.idleSeconds * 1000)
    const run = { taskId, settings, stay, log, onRunning, onUse: noteUse }
    // Loaded on first use, so that the server starts sooner.
    const { detail } = await import('./dev-server.js')
      .then(({ runDevServer }) => runDevServer(ports, run))
      .catch(toFailure)
    now = stay.signal.aborted
      ? { state: 'stopped', url: null, detail: String(stay.signal.reason) }
      : { state: 'failed', url: null, detail }
    clearTimeout(idle)
    idle = null
    stay.abort()
  }

  const describe = (): Preview => ({ ...now, command: commandText(settings.dev), log: log.read() })
  return E.map((occupant: Occupant) => ({ ...occupant, describe, noteUse }))(
    ports.occupants.admit(taskId, work),
  )
}
