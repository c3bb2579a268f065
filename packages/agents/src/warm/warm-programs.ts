// The programs that stay running between turns, so that a follow-up need not wait for one to start.
import type { Program, ReusableScope } from '@baton/process'

const MOST_PROGRAMS = 4
const IDLE_MS = 5 * 60_000

export interface WarmProgram {
  readonly scope: ReusableScope
  readonly program: Program
  readonly agentName: string
  /** All that it was started with. A turn that would start it in another way cannot use it. */
  readonly key: string
  /** The token for Baton's tools that it was started with. */
  readonly token: string
  /** Its conversation, and where that ended. */
  readonly session: string
  readonly checkpoint: string | null
}

/** A task has at most one. */
export interface WarmPrograms {
  /** The caller now owns the program, and must `keep` or close it. */
  readonly take: (taskId: string) => Promise<WarmProgram | null>
  readonly keep: (taskId: string, program: WarmProgram) => void
  /** Resolves once the task has no program that is waiting or ending. */
  readonly end: (taskId: string) => Promise<void>
  readonly list: () => readonly Readonly<Record<'taskId' | 'agentName', string>>[]
  /** During a turn of a program that was kept, leads from the token that it has to that turn's. */
  readonly tokens: Map<string, string>
  /** Ends them all, and keeps no more. */
  readonly close: () => Promise<void>
}

/** It is asked to exit first, so that it can save its state and run its hooks. */
export const closeWarm = ({ program, scope }: WarmProgram): Promise<void> =>
  program.close().finally(scope.close)

export const createWarmPrograms = (report: (error: unknown) => void): WarmPrograms => {
  /** The one that has waited longest comes first. */
  const waiting = new Map<string, { readonly warm: WarmProgram; readonly timer: NodeJS.Timeout }>()
  const ending = new Map<string, Promise<void>>()
  let isClosed = false

  const remove = (taskId: string): WarmProgram | null => {
    const entry = waiting.get(taskId)
    waiting.delete(taskId)
    clearTimeout(entry?.timer)
    return entry?.warm ?? null
  }

  const end: WarmPrograms['end'] = async (taskId) => {
    const warm = remove(taskId)
    if (warm) {
      const closed = closeWarm(warm).catch(report)
      ending.set(
        taskId,
        closed.finally(() => ending.delete(taskId)),
      )
    }
    await ending.get(taskId)
  }

  return {
    take: async (taskId) => (await ending.get(taskId), remove(taskId)),
    keep: (taskId, warm) => {
      waiting.set(taskId, { warm, timer: setTimeout(() => void end(taskId), IDLE_MS).unref() })
      void warm.scope.spoiled.then(() => waiting.get(taskId)?.warm === warm && void end(taskId))
      for (const id of [...waiting.keys()].reverse().slice(isClosed ? 0 : MOST_PROGRAMS))
        void end(id)
    },
    end,
    list: () => [...waiting].map(([taskId, { warm }]) => ({ taskId, agentName: warm.agentName })),
    tokens: new Map(),
    close: async () => {
      isClosed = true
      await Promise.all([...waiting.keys(), ...ending.keys()].map(end))
    },
  }
}
