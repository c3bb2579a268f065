import { setTimeout as sleep } from 'node:timers/promises'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { processTable, type ProcessInfo } from './process-table.js'

const TERM_GRACE_MS = 1500
const KILL_GRACE_MS = 3000
const POLL_MS = 20
/** A group's id is assumed not to be reused within this time after `seenMs`. */
const ID_REUSE_MS = 60_000

/** What it takes to find a program and all that it started. It is stored, so its fields stay. */
export const ProcessTree = t.type({
  /** The name of an environment variable that only these processes have. */
  marker: t.string,
  boot: t.string,
  /** None of the processes started before this. */
  sinceMs: t.number,
  /** The last time at which `leader`'s process group was known to be ours. */
  seenMs: t.number,
  leader: t.union([t.null, t.type({ pid: t.number, startedMs: t.union([t.null, t.number]) })]),
})
export type ProcessTree = t.TypeOf<typeof ProcessTree>

type Processes = readonly ProcessInfo[]

/**
 * The system may reuse the id of an empty process group. So the group is ours only if its leader
 * has the recorded start time. If the leader has exited, one member must have the marker, or must
 * have started while the group was known to be ours.
 */
const groupOf = (tree: ProcessTree, table: Processes): Processes => {
  const members = table.filter(({ group }) => group === tree.leader?.pid)
  const leader = members.find(({ pid, group }) => pid === group)
  const isKnown = (member: ProcessInfo): boolean =>
    member.startedMs <= tree.seenMs + ID_REUSE_MS || member.hasVariable(tree.marker)
  const ours = leader ? leader.startedMs === tree.leader?.startedMs : members.some(isKnown)
  return ours ? members : []
}

const identity = ({ pid, startedMs }: ProcessInfo): string => `${pid}@${startedMs}`

/** The process group, any process that has the marker or was found `earlier`, and their children. */
export const membersOf = (tree: ProcessTree, all: Processes, earlier?: Processes): Processes => {
  const table = all.filter((it) => it.startedMs >= tree.sinceMs && it.pid !== process.pid)
  const known = new Set(earlier?.map(identity))
  const found = new Set([
    ...groupOf(tree, table),
    ...table.filter((info) => known.has(identity(info)) || info.hasVariable(tree.marker)),
  ])
  // A Set's iterator also visits what is added on the way.
  for (const { pid } of found) for (const info of table) if (info.parent === pid) found.add(info)
  return [...found]
}

export const identitiesIn = (tree: ProcessTree): readonly string[] =>
  membersOf(tree, processTable.all()).map(identity)

/** It does nothing if the process has just ended, or has changed user and is beyond our reach. */
export const sendSignal = (pid: number, name: NodeJS.Signals): void =>
  void E.tryCatch(() => process.kill(pid, name), E.toError)

/** Ends every process of the tree: SIGTERM first, then SIGKILL for what is left. */
export const endProcessTree = async (tree: ProcessTree): Promise<void> => {
  if (tree.boot !== processTable.boot()) return
  const began = performance.now()
  let members = membersOf(tree, processTable.all())
  for (const { pid } of members) sendSignal(pid, 'SIGTERM')
  while (members.length > 0 && performance.now() - began < TERM_GRACE_MS + KILL_GRACE_MS) {
    await sleep(POLL_MS)
    members = membersOf(tree, processTable.all(), members)
    if (performance.now() - began > TERM_GRACE_MS)
      for (const { pid } of members) sendSignal(pid, 'SIGKILL')
  }
}
