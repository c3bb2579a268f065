import { execFile } from 'node:child_process'
import { constants, existsSync } from 'node:fs'
import { access } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { findPrograms } from '@baton/agents'
import { childEnvironment, findOnPath } from '@baton/process'
import type { ProgramInfo } from '@baton/shared'
import { firstLine, messageOf } from '@baton/shared/internal'
import { openSqliteStore } from '@baton/store'
import * as E from 'fp-ts/lib/Either.js'
import type { InspectOptions } from './agents.js'
import { dataDirAt } from './core/data-folder.js'
import { exitCodes, printJson, printTable } from './core/terminal.js'

const VERSION_WAIT_MS = 30_000
/** The first git with every option that Baton uses. */
const OLDEST_GIT = [2, 38] as const

interface Check {
  readonly name: string
  /** `absent` is for something that Baton can do without. */
  readonly status: 'ok' | 'absent' | 'problem'
  readonly detail: string
}

const ok = (name: string, detail: string): Check => ({ name, status: 'ok', detail })
const problem = (name: string, detail: string): Check => ({ name, status: 'problem', detail })

const checkVersion = (name: string, path: string): Promise<Check> =>
  promisify(execFile)(path, ['--version'], {
    env: childEnvironment(process.env),
    timeout: VERSION_WAIT_MS,
    killSignal: 'SIGKILL',
  }).then(
    ({ stdout }) => ok(name, `${firstLine(stdout)}, at ${path}`),
    (error: unknown) =>
      problem(name, `${path} does not run: ${messageOf(error).trim().split('\n').at(-1)}`),
  )

const checkGit = async (): Promise<Check> => {
  const path = findOnPath('git', process.env)
  if (!path) return problem('git', 'It is not on the PATH. Install git.')
  const check = await checkVersion('git', path)
  const [major = 0, minor = 0] = /(\d+)\.(\d+)/.exec(check.detail)?.slice(1).map(Number) ?? []
  const isTooOld = (major - OLDEST_GIT[0] || minor - OLDEST_GIT[1]) < 0
  return check.status === 'ok' && isTooOld
    ? problem('git', `${check.detail}. Baton needs ${OLDEST_GIT.join('.')} or newer.`)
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
  const folder = `${nearestExisting(path)}/`
  const cause = await access(folder, constants.W_OK).then(() => null, messageOf)
  if (cause)
    return problem(name, `Cannot write to ${path} (${cause}). Choose another with --data-dir.`)
  const file = join(path, 'baton.db')
  if (!existsSync(file)) return ok(name, `${path}, with no store yet`)
  const store = openSqliteStore(file)
  if (E.isLeft(store)) return problem(name, store.left)
  await store.right.close()
  return ok(name, path)
}

export const doctor = async (options: InspectOptions): Promise<number> => {
  const programs = findPrograms(process.env).map(checkProgram)
  const dataFolder = checkDataFolder(dataDirAt(options.dataDir))
  const checks = await Promise.all([checkGit(), ...programs, dataFolder])
  const isHealthy = checks.every(({ status }) => status !== 'problem')
  if (options.json) printJson({ ok: isHealthy, checks })
  else printTable(checks.map(({ status, name, detail }) => [status, name, detail]))
  return isHealthy ? exitCodes.done : exitCodes.failed
}
