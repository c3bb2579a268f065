import { execFileSync } from 'node:child_process'
import { readFileSync, readdirSync } from 'node:fs'
import { uptime } from 'node:os'

export interface ProcessInfo {
  readonly pid: number
  readonly parent: number
  readonly group: number
  /** When it started, on a clock that every process of this boot shares. */
  readonly startedMs: number
  readonly hasVariable: (name: string) => boolean
}

interface ProcessTable {
  /** Changes at a reboot, after which recorded ids and start times mean nothing. */
  readonly boot: () => string
  /** Now, on the clock of `startedMs`. */
  readonly nowMs: () => number
  readonly find: (pid: number) => ProcessInfo | null
  /** The living processes. */
  readonly all: () => readonly ProcessInfo[]
}

/** Linux counts start times in ticks, which are 10 ms in every interface to user programs. */
const TICK_MS = 10

/** A process may end at any moment, and another user's cannot be read. */
const readOrEmpty = (path: string): string => {
  try {
    return readFileSync(path, 'latin1')
  } catch {
    return ''
  }
}

const fromProc = (pid: number): ProcessInfo | null => {
  const stat = readOrEmpty(`/proc/${pid}/stat`)
  // The program's name comes second and may itself hold spaces and parentheses.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ')
  if (stat === '' || fields[0] === 'Z' || fields[0] === 'X') return null
  return {
    pid,
    parent: Number(fields[1]),
    group: Number(fields[2]),
    startedMs: Number(fields[19]) * TICK_MS,
    hasVariable: (name) => `\0${readOrEmpty(`/proc/${pid}/environ`)}`.includes(`\0${name}=`),
  }
}

const procTable: ProcessTable = {
  boot: () => readOrEmpty('/proc/sys/kernel/random/boot_id').trim(),
  nowMs: () => uptime() * 1000,
  find: fromProc,
  all: () =>
    readdirSync('/proc')
      .filter((name) => /^\d+$/.test(name))
      .flatMap((name) => fromProc(Number(name)) ?? []),
}

const fromPs = (): readonly ProcessInfo[] =>
  execFileSync('/bin/ps', ['-axEww', '-o', 'pid=,ppid=,pgid=,stat=,lstart=,command='], {
    encoding: 'latin1',
    env: { LC_ALL: 'C', TZ: 'UTC' },
    maxBuffer: Infinity,
  })
    .split('\n')
    .flatMap((line) => {
      const [, pid, parent, group, state, started, rest] =
        /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(\S+)\s+(.{24})(.*)$/.exec(line) ?? []
      if (!rest || state?.startsWith('Z')) return []
      const ids = { pid: Number(pid), parent: Number(parent), group: Number(group) }
      const hasVariable = (name: string): boolean => rest.includes(` ${name}=`)
      return { ...ids, startedMs: Date.parse(`${started} UTC`), hasVariable }
    })

/** For macOS, whose start times are on the wall clock and so outlast a reboot. */
const psTable: ProcessTable = {
  boot: () => '',
  nowMs: () => Date.now(),
  find: (pid) => fromPs().find((info) => info.pid === pid) ?? null,
  all: fromPs,
}

export const processTable: ProcessTable = process.platform === 'linux' ? procTable : psTable
