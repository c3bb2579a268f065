// Keeps one spare worktree for each repository in use, so that a task need not wait for a checkout and a setup.
import { adoptSpare, hasManyFiles, likelyBase, type Worktree } from '@baton/git'
import * as E from 'fp-ts/lib/Either.js'
import { pause } from '../../engine/waiting.js'
import type { Ports, Spares } from '../../ports/ports.js'
import { readConfig } from '../repositories/config.js'
import { newSparePath, notedSpares, noteSpare, settleSpare } from './spare-notes.js'
import { isFresh, makeSpare, type ReadySpare, type SparePorts } from './spare.js'

const MOST_SPARES = 4
const IDLE_MS = 30 * 60_000
/** The agent that has just been given a worktree starts first. */
const HEAD_START_MS = 1000

/** One whose making has failed stays here until its idle time is over, so that it is not tried after every turn. */
interface Slot {
  readonly path: string
  readonly stop: AbortController
  readonly idle: NodeJS.Timeout
  readonly making: Promise<unknown>
  ready: ReadySpare | null
}

/** What a sandbox has left in a folder must never run outside one, so the two kinds share none. */
const keyOf = ({ repo, isSandboxed }: Worktree): string => `${Boolean(isSandboxed)} ${repo}`

export const createSpares = (ports: SparePorts & Ports<'server' | 'tasks' | 'report'>): Spares => {
  const { server, report } = ports
  /** The oldest comes first. */
  const slots = new Map<string, Slot>()
  const chores = new Set<Promise<unknown>>()

  const inBackground = (work: Promise<unknown>): void => {
    const chore = work.catch(report).finally(() => chores.delete(chore))
    chores.add(chore)
  }

  const takeOut = (key: string): Slot | undefined => {
    const slot = slots.get(key)
    slots.delete(key)
    clearTimeout(slot?.idle)
    return slot
  }

  const discard = (key: string): void => {
    const slot = takeOut(key)
    slot?.stop.abort()
    if (slot) inBackground(slot.making.then(() => settleSpare(ports, slot.path)))
  }

  const addSlot = (
    key: string,
    path: string,
    make: (signal: AbortSignal) => Promise<ReadySpare | null>,
  ): void => {
    const stop = new AbortController()
    const making = pause(HEAD_START_MS, stop.signal)
      .then(async () => {
        if (stop.signal.aborted) return
        noteSpare(ports, path)
        slot.ready = await make(stop.signal)
        if (!slot.ready) await settleSpare(ports, path)
      })
      .catch(report)
    const idle = setTimeout(() => discard(key), IDLE_MS).unref()
    const slot: Slot = { path, stop, idle, making, ready: null }
    slots.set(key, slot)
    for (const oldest of [...slots.keys()].slice(0, -MOST_SPARES)) discard(oldest)
  }

  const restock = async (like: Worktree, baseBranch: string | null): Promise<void> => {
    const key = keyOf(like)
    const slot = slots.get(key)
    if (slot?.ready) slot.idle.refresh()
    if (slot) return
    const config = E.getOrElseW(() => null)(await readConfig(ports, like.repo)())
    if (!config?.spare || !(config.setup || (await hasManyFiles(like).catch(() => false)))) return
    if (slots.has(key) || server.stopping.aborted) return
    const path = newSparePath(ports, like.repo)
    addSlot(key, path, async (signal) => {
      const base = E.getOrElseW(() => null)(await likelyBase(like.repo, baseBranch, signal)())
      if (!base) return null
      const worktree = { ...like, path, base, branch: null, snapshot: null, refFolder: 'spares' }
      return E.getOrElseW(() => null)(await makeSpare(ports, worktree, config, signal)())
    })
  }

  const take: Spares['take'] = async (wanted, signal) => {
    const spare = slots.get(keyOf(wanted))?.ready
    if (!spare) return null
    takeOut(keyOf(wanted))
    const { path, base } = spare.worktree
    const adopt = async (): Promise<boolean> => {
      if (!E.getOrElse(() => false)(await isFresh(ports, spare, wanted, signal)())) return false
      noteSpare(ports, path, wanted.refFolder)
      return E.isRight(await adoptSpare({ ...wanted, path }, base, signal)())
    }
    const settle = (): Promise<void> => settleSpare(ports, path).catch(report)
    if (await adopt().catch(() => false)) return { ...spare, path, settle }
    inBackground(settle())
    return null
  }

  for (const path of notedSpares(ports)) inBackground(settleSpare(ports, path))

  return {
    take,
    restock: (like, baseBranch) => inBackground(restock(like, baseBranch)),
    clean: async (dryRun) => {
      const paths = [...slots.values()].flatMap(({ path, ready }) => (ready ? path : []))
      if (dryRun) return paths
      for (const key of [...slots.keys()]) discard(key)
      await Promise.all(chores)
      const left = notedSpares(ports)
      return paths.filter((path) => !left.includes(path))
    },
  }
}
