import { execFile } from 'node:child_process'
import { accessSync, constants, existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { findPrograms } from '@baton/agents'
import { childEnvironment, findOnPath } from '@baton/process'
import type { ProgramInfo } from '@baton/shared'
import { firstLine, messageOf } from '@baton/shared/internal'
import { openSqliteStore } from '@baton/store'
import * as E from 'fp-ts/lib/Either.js'
import type { InspectOptions } from './agents.js'
import { dataDirAt } from './data-folder.js'
import { exitCodes, printJson, printTable } from './terminal.js'

const VERSION_WAIT_MS = 30_000
/** The first git with every option that Baton uses. */
const OLDEST_GIT = [2, 38] as const

interface Check {
  readonly name: string
  /** `absent` is for something that Baton can do without. */
  readonly status: 'ok' | 'absent' | 'problem'
  readonly detail: string
}

const checkVersion = async (name: string, path: string): Promise<Check> => {
  try {
    const options = {
      env: childEnvironment(process.env),
      timeout: VERSION_WAIT_MS,
      killSignal: 'SIGKILL',
    } as const
    const { stdout } = await promisify(execFile)(path, ['--version'], options)
    return { name, status: 'ok', detail: `${firstLine(stdout)}, at ${path}` }
  } catch (error) {
    return {
      name,
      status: 'problem',
      detail: `${path} does not run: ${messageOf(error).trim().split('\n').at(-1)}`,
    }
  }
}

const checkGit = async (): Promise<Check> => {
  const path = findOnPath('git', process.env)
  if (!path)
    return { name: 'git', status: 'problem', detail: 'It is not on the PATH. Install git.' }
  const check = await checkVersion('git', path)
  const [major = 0, minor = 0] = /(\d+)\.(\d+)/.exec(check.detail)?.slice(1).map(Number) ?? []
  return check.status === 'ok' && (major - OLDEST_GIT[0] || minor - OLDEST_GIT[1]) < 0
    ? {
        ...check,
        status: 'problem',
        detail: `${check.detail}. Baton needs ${OLDEST_GIT.join('.')} or newer.`,
      }
    : check
}

const checkProgram = async ({ label, path, install }: ProgramInfo): Promise<Check> =>
  path
    ? checkVersion(label, path)
    : { name: label, status: 'absent', detail: `To install it: ${install}` }

const nearestExisting = (path: string): string =>
  existsSync(path) ? path : nearestExisting(dirname(path))

const checkDataFolder = async (path: string): Promise<Check> => {
  const name = 'Data folder'
  const writable = E.tryCatch(
    () => accessSync(`${nearestExisting(path)}/`, constants.W_OK),
    messageOf,
  )
  if (E.isLeft(writable))
    return {
      name,
      status: 'problem',
      detail: `Cannot write to ${path} (${writable.left}). Choose another with --data-dir.`,
    }
  const file = join(path, 'baton.db')
  if (!existsSync(file)) return { name, status: 'ok', detail: `${path}, with no store yet` }
  const store = openSqliteStore(file)
  if (E.isLeft(store)) return { name, status: 'problem', detail: store.left }
  await store.right.close()
  return { name, status: 'ok', detail: path }
}

export const doctor = async (options: InspectOptions): Promise<number> => {
  const programs = findPrograms(process.env).map(checkProgram)
  const checks = await Promise.all([
    checkGit(),
    ...programs,
    checkDataFolder(dataDirAt(options.dataDir)),
  ])
  const ok = checks.every(({ status }) => status !== 'problem')
  if (options.json) printJson({ ok, checks })
  else printTable(checks.map(({ status, name, detail }) => [status, name, detail]))
  return ok ? exitCodes.done : exitCodes.failed
}
