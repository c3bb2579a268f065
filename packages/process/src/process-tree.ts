import { setTimeout as sleep } from 'node:timers/promises'
import * as t from 'io-ts'
import { processTable, type ProcessInfo } from './process-table.js'

const TERM_GRACE_MS = 1500
const KILL_GRACE_MS = 3000
const POLL_MS = 20
/** How long after it was last seen a group is still taken to have kept its id. */
const SAME_GROUP_MS = 60_000

/** What it takes to find a turn's processes, also after a crash. */
export const ProcessTree = t.type({
  /** The name of an environment variable that only this turn's processes have. */
  marker: t.string,
  boot: t.string,
  /** No process of the turn is older than this. */
  sinceMs: t.number,
  /** When the server last knew that `leader`'s group was the turn's. */
  seenMs: t.number,
  leader: t.union([t.null, t.type({ pid: t.number, startedMs: t.union([t.null, t.number]) })]),
})
export type ProcessTree = t.TypeOf<typeof ProcessTree>

/**
 * A group's id can pass to a stranger once the group is empty. So the group counts only if its
 * leader is the recorded one or, with the leader gone, a member dates from when it was ours.
 */
const groupOf = (tree: ProcessTree, table: readonly ProcessInfo[]): readonly ProcessInfo[] => {
  const members = table.filter(({ group }) => group === tree.leader?.pid)
  const leader = members.find(({ pid, group }) => pid === group)
  const ours = leader
    ? leader.startedMs === tree.leader?.startedMs
    : members.some(
        (member) =>
          member.startedMs <= tree.seenMs + SAME_GROUP_MS || member.hasVariable(tree.marker),
      )
  return ours ? members : []
}

const identity = ({ pid, startedMs }: ProcessInfo): string => `${pid}@${startedMs}`

/** The turn's group, whatever has its marker or was found `earlier`, and their descendants. */
export const membersOf = (
  tree: ProcessTree,
  everything: readonly ProcessInfo[],
  earlier: readonly ProcessInfo[] = [],
): readonly ProcessInfo[] => {
  const table = everything.filter((it) => it.startedMs >= tree.sinceMs && it.pid !== process.pid)
  const known = new Set(earlier.map(identity))
  const found = new Set([
    ...groupOf(tree, table),
    ...table.filter((info) => known.has(identity(info)) || info.hasVariable(tree.marker)),
  ])
  // A Set's iterator also visits what is added on the way.
  for (const { pid } of found) for (const info of table) if (info.parent === pid) found.add(info)
  return [...found]
}

const signal = ({ pid }: ProcessInfo, name: NodeJS.Signals): void => {
  try {
    process.kill(pid, name)
  } catch {
    // It has just ended, or it changed user and is beyond our reach.
  }
}

/** Ends every process of a turn: SIGTERM first, then SIGKILL for what is left. */
export const endProcessTree = async (tree: ProcessTree): Promise<void> => {
  if (tree.boot !== processTable.boot()) return
  const began = performance.now()
  let members = membersOf(tree, processTable.all())
  for (const member of members) signal(member, 'SIGTERM')
  while (members.length > 0 && performance.now() - began < TERM_GRACE_MS + KILL_GRACE_MS) {
    await sleep(POLL_MS)
    members = membersOf(tree, processTable.all(), members)
    if (performance.now() - began > TERM_GRACE_MS) for (const it of members) signal(it, 'SIGKILL')
  }
}
