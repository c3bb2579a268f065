// `baton agents` and `baton doctor`, which describe this machine and need no server.
import { execFile } from 'node:child_process'
import { constants, existsSync } from 'node:fs'
import { access } from 'node:fs/promises'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { findPrograms, loadCatalog, type Catalog } from '@baton/agents'
import { expandPath, findRepository } from '@baton/git'
import { createForges, inspectForge, readConfig } from '@baton/orchestrator'
import { childEnvironment, findOnPath, findSandboxProblem } from '@baton/process'
import type { ProgramInfo } from '@baton/shared'
import { clip, firstLine, messageOf } from '@baton/shared/internal'
import { openSqliteStore, type Store } from '@baton/store'
import * as E from 'fp-ts/lib/Either.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { dataDirAt } from './core/data-folder.js'
import type { CommonFlags } from './core/program.js'
import { exitCodes, fail, formatTable, printResult } from './core/terminal.js'

const DESCRIPTION_CHARS = 70

/** Null when the data folder has no store yet. */
const openExistingStore = (dataDir: string): E.Either<string, Store | null> => {
  const path = join(dataDir, 'baton.db')
  return existsSync(path) ? openSqliteStore(path) : E.right(null)
}

const describeCatalog = ({ agents, skipped }: Catalog): string => {
  const rows = agents.map(({ name, provider, available, source, description }) => [
    name,
    available ? provider : `${provider} (not found)`,
    source,
    clip(firstLine(description), DESCRIPTION_CHARS),
  ])
  const table = formatTable([['NAME', 'PROVIDER', 'SOURCE', 'DESCRIPTION'], ...rows])
  const notes = formatTable([
    ...agents.flatMap(({ name, notes }) => notes.map((note) => [`${name}: ${note}`])),
    ...skipped.map(({ path, reason }) => [`Skipped ${path}: ${reason}.`]),
  ])
  return notes ? `${table}\n\n${notes}` : table
}

export const listAgents = async (options: CommonFlags): Promise<number> => {
  const folder = expandPath(options.repo ?? '.')
  const found = await findRepository(folder, new AbortController().signal)()
  if (E.isLeft(found) && !existsSync(`${folder}/`)) return fail(found.left.detail)
  const dataDir = dataDirAt(options.dataDir)
  const store = openExistingStore(dataDir)
  if (E.isLeft(store)) return fail(store.left)
  const settings = await store.right?.readSettings().finally(store.right.close)
  const catalog = await loadCatalog({
    home: homedir(),
    dataDir,
    // Trusted, as `baton serve` would trust this folder. That is safe, since listing runs nothing.
    repo: { path: E.isRight(found) ? found.right : folder, trusted: true },
    env: process.env,
    defaultProvider: settings?.defaultProvider ?? null,
  })
  return printResult(options, catalog, describeCatalog(catalog))
}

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

const checkVersion = (name: string, path: string): Promise<Check> => {
  const options = { env: childEnvironment(process.env), timeout: VERSION_WAIT_MS }
  return promisify(execFile)(path, ['--version'], { ...options, killSignal: 'SIGKILL' }).then(
    ({ stdout }) => ok(name, `${firstLine(stdout)}, at ${path}`),
    (error: unknown) =>
      problem(name, `${path} does not run: ${messageOf(error).trim().split('\n').at(-1)}`),
  )
}

const checkGit = async (): Promise<Check> => {
  const path = findOnPath('git', process.env)
  if (!path) return problem('git', 'It is not on the PATH. Install git.')
  const check = await checkVersion('git', path)
  const [major = 0, minor = 0] = /(\d+)\.(\d+)/.exec(check.detail)?.slice(1).map(Number) ?? []
  const isTooOld = (major - OLDEST_GIT[0] || minor - OLDEST_GIT[1]) < 0
  if (check.status !== 'ok' || !isTooOld) return check
  return problem('git', `${check.detail}. Baton needs ${OLDEST_GIT.join('.')} or newer.`)
}

const checkProgram = async (program: ProgramInfo): Promise<Check> => {
  const { label: name, provider, path, install, isPreset } = program
  if (!path) return { name, status: 'absent', detail: `To install it: ${install}` }
  // A preset is not run, since some know no `--version` and would wait for input.
  return isPreset
    ? ok(name, `Found at ${path}. Its provider is ${provider}.`)
    : checkVersion(name, path)
}

const checkSandbox = async (): Promise<Check> => {
  const detail = await findSandboxProblem(process.env)
  return detail
    ? { name: 'Sandbox', status: 'absent', detail }
    : ok('Sandbox', 'bubblewrap ran a program in one')
}

const nearestExisting = (path: string): string =>
  existsSync(path) ? path : nearestExisting(dirname(path))

const checkDataFolder = async (path: string): Promise<Check> => {
  const name = 'Data folder'
  const folder = `${nearestExisting(path)}/`
  const cause = await access(folder, constants.W_OK).then(() => null, messageOf)
  if (cause)
    return problem(name, `Cannot write to ${path} (${cause}). Choose another with --data-dir.`)
  const store = openExistingStore(path)
  if (E.isLeft(store)) return problem(name, store.left)
  await store.right?.close()
  return ok(name, store.right ? path : `${path}, with no store yet`)
}

/** The folder's repository is trusted, as `baton serve` would trust it. */
const trust = { agents: { isTrusted: () => TE.right(true) } }

/** Gives nothing where the folder has no repository, or that has no settings. */
const checkSettings = async (folder: string): Promise<readonly Check[]> => {
  const name = 'Settings'
  const repo = await findRepository(folder, new AbortController().signal)()
  const config = E.isRight(repo) ? await readConfig(trust, repo.right)() : E.right(null)
  if (E.isLeft(config)) return [problem(name, config.left.detail)]
  const keys = Object.keys(config.right?.allKeys ?? {})
  const unknown = keys.filter((key) => !Object.hasOwn(config.right ?? {}, key)).join(', ')
  const note =
    unknown && ` Baton knows none of these keys, so only your workflows can use them: ${unknown}.`
  return keys.length > 0 ? [ok(name, `.baton/config.json is valid.${note}`)] : []
}

const FORGE_WAIT_MS = 20_000

const checkForge = async (folder: string): Promise<Check> => {
  const [name, signal] = ['Forge', AbortSignal.timeout(FORGE_WAIT_MS)]
  const repo = await findRepository(folder, signal)()
  const forges = createForges(trust, process.env, null)
  const found = E.isRight(repo) && (await forges.find(repo.right, signal)())
  if (E.isLeft(repo) || !found || (E.isRight(found) && !found.right))
    return { name, status: 'absent', detail: 'This folder has no remote on GitHub or Gitea.' }
  const info = await inspectForge({ ...trust, forges }, repo.right, signal)
  if (!info.problem) return ok(name, `${info.repo} on ${info.kind}, at ${info.api}`)
  // Baton can do without a forge, unless the user has given it a token or a label.
  const isWanted = info.kind !== null || info.label !== null || process.env.BATON_FORGE_TOKEN
  return { name, status: isWanted ? 'problem' : 'absent', detail: info.problem }
}

export const doctor = async (options: CommonFlags): Promise<number> => {
  const programs = findPrograms(process.env)
    .filter(({ isPreset, path }) => path || !isPreset)
    .map(checkProgram)
  const dataFolder = checkDataFolder(dataDirAt(options.dataDir))
  const checks = await Promise.all([
    checkGit(),
    ...programs,
    checkSandbox(),
    ...(await checkSettings(options.repo ?? '.')),
    checkForge(options.repo ?? '.'),
    dataFolder,
  ])
  const isHealthy = checks.every(({ status }) => status !== 'problem')
  const rows = checks.map(({ status, name, detail }) => [status, name, detail])
  printResult(options, { ok: isHealthy, checks }, formatTable(rows))
  return isHealthy ? exitCodes.done : exitCodes.failed
}
