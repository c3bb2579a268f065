import { randomBytes } from 'node:crypto'
import { renameSync, writeFileSync } from 'node:fs'
import { mkdir, readFile, readdir, rm } from 'node:fs/promises'
import { join } from 'node:path'
import * as E from 'fp-ts/lib/Either.js'
import * as J from 'fp-ts/lib/Json.js'
import { ProcessTree, endProcessTree } from './process-tree.js'
import { processTable } from './process-table.js'

const RECORD = 'processes.json'
const HEARTBEAT_MS = 20_000
/** Start times are coarse: whole seconds on macOS. */
const CLOCK_SLACK_MS = 2000

/** A private folder that records running processes, so that they can be found after a crash. */
export interface RecordFolder {
  readonly path: string
  /** The name of a variable to put in the environment of each program that is started. */
  readonly marker: string
  readonly recordLeader: (pid: number) => void
  readonly endProcesses: () => Promise<void>
  readonly remove: () => Promise<void>
}

export const openRecordFolder = async (root: string): Promise<RecordFolder> => {
  const id = randomBytes(12).toString('hex').toUpperCase()
  const path = join(root, id)
  await mkdir(path, { recursive: true, mode: 0o700 })
  // The id is in the variable's name, so that a nested Baton adds a marker and replaces none.
  const marker = `BATON_MARK_${id}`
  const boot = processTable.boot()
  const sinceMs = processTable.nowMs() - CLOCK_SLACK_MS
  let leader: ProcessTree['leader'] = null

  const tree = (): ProcessTree => ({ marker, boot, sinceMs, leader, seenMs: processTable.nowMs() })
  const save = (): void => {
    writeFileSync(join(path, 'next'), JSON.stringify(tree()))
    renameSync(join(path, 'next'), join(path, RECORD))
  }
  save()
  // A later save may fail without harm, because the first one has recorded the marker.
  const update = (): void => void E.tryCatch(save, String)
  const heartbeat = setInterval(update, HEARTBEAT_MS).unref()

  return {
    path,
    marker,
    recordLeader: (pid) => {
      leader = { pid, startedMs: processTable.find(pid)?.startedMs ?? null }
      update()
    },
    endProcesses: () => endProcessTree(tree()),
    remove: () => {
      clearInterval(heartbeat)
      return rm(path, { recursive: true, force: true })
    },
  }
}

/** Ends the programs that a crash left running. Call it before starting any under this `root`. */
export const endLeftovers = async (root: string): Promise<void> => {
  const names = await readdir(root).catch((): readonly string[] => [])
  await Promise.all(
    names.map(async (name) => {
      const text = await readFile(join(root, name, RECORD), 'utf8').catch(() => '')
      const tree = E.flatMap(J.parse(text), ProcessTree.decode)
      if (E.isRight(tree)) await endProcessTree(tree.right)
      await rm(join(root, name), { recursive: true, force: true })
    }),
  )
}
