import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { readTextFile } from '@baton/agents'
import { ForgeSettings } from '@baton/forge'
import { readFromOtherBranch } from '@baton/git'
import { isHostPattern } from '@baton/process'
import { decode } from '@baton/shared'
import {
  decodeJson,
  InnerPath,
  list,
  messageOf,
  nullable,
  Positive,
  PositiveCount,
  struct,
  TaskStart,
  Text,
  withDefault,
} from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import * as t from 'io-ts'
import { fail, orFail, skip, type Fallible } from '../../engine/failure.js'
import { findSlip } from '../../http/slips.js'
import type { AgentDirectory, Ports } from '../../ports/ports.js'

export type CommandLine = string | readonly string[]

const isCommandLine = (it: unknown): it is CommandLine =>
  Text.is(it) || (list(t.string).is(it) && it.length > 0)

export const CommandLine = new t.Type<CommandLine>(
  'a command line, or a list of arguments',
  isCommandLine,
  (value, context) => (isCommandLine(value) ? t.success(value) : t.failure(value, context)),
  t.identity,
)

export const argvOf = (command: CommandLine): readonly string[] =>
  typeof command === 'string' ? ['/bin/sh', '-c', command] : command

const Host = new t.Type<string>(
  'a host such as example.com, *.example.com or localhost:3000',
  t.string.is,
  (value, context) =>
    t.string.is(value) && isHostPattern(value) ? t.success(value) : t.failure(value, context),
  t.identity,
)

export const SandboxSettings = struct({
  always: withDefault(t.boolean, false),
  hosts: withDefault(list(Host), []),
  registries: withDefault(t.boolean, false),
  readable: withDefault(list(Text), []),
  writable: withDefault(list(Text), []),
  env: withDefault(list(Text), []),
})
export type SandboxSettings = t.TypeOf<typeof SandboxSettings>

const NOTHING_MORE: SandboxSettings = {
  always: false,
  hosts: [],
  registries: false,
  readable: [],
  writable: [],
  env: [],
}

const DAY_SECONDS = 86_400
const USUAL_CHECK_SECONDS = 1800
const USUAL_TIMES = { startSeconds: 120, idleSeconds: 1800 }

const Seconds = new t.Type<number>(
  `a whole number of seconds from 1 to ${DAY_SECONDS}`,
  t.number.is,
  (value, context) =>
    PositiveCount.is(value) && value <= DAY_SECONDS ? t.success(value) : t.failure(value, context),
  t.identity,
)

const PreviewTimes = struct({
  startSeconds: withDefault(Seconds, USUAL_TIMES.startSeconds),
  idleSeconds: withDefault(Seconds, USUAL_TIMES.idleSeconds),
})

const ForgeConfig = struct({
  ...ForgeSettings.type.type.props,
  label: nullable(Text),
  start: withDefault(TaskStart, {}),
  pollSeconds: nullable(Positive),
})
export type ForgeConfig = t.TypeOf<typeof ForgeConfig>

const KnownKeys = struct({
  setup: nullable(CommandLine),
  setupInputs: withDefault(list(InnerPath), []),
  copy: withDefault(list(InnerPath), []),
  spare: withDefault(t.boolean, true),
  check: nullable(CommandLine),
  tests: withDefault(list(InnerPath), []),
  autoCheck: withDefault(t.boolean, true),
  checkAlone: withDefault(t.boolean, false),
  checkSeconds: withDefault(Seconds, USUAL_CHECK_SECONDS),
  dev: nullable(CommandLine),
  preview: withDefault(PreviewTimes, USUAL_TIMES),
  maxRounds: nullable(PositiveCount),
  parallel: nullable(t.boolean),
  sandbox: withDefault(SandboxSettings, NOTHING_MORE),
  forge: nullable(ForgeConfig),
})

export interface Config extends t.TypeOf<typeof KnownKeys> {
  /** The whole file, with the keys that only a workflow knows. */
  readonly allKeys: Readonly<Record<string, unknown>>
}

const readConfigText = async (path: string): Promise<string> =>
  existsSync(path) ? readTextFile(path) : ''

/** The file may have keys of the user's own, but a misspelt one in `sandbox` could leave a task unconfined. */
const checkSandboxKeys = ({ sandbox }: Config['allKeys']): E.Either<string, null> => {
  const known = Object.keys(NOTHING_MORE)
  const unknown = Object.keys(t.UnknownRecord.is(sandbox) ? sandbox : {}).find(
    (it) => !known.includes(it),
  )
  return unknown
    ? E.left(`sandbox has no key "${unknown}". Its keys are ${known.join(', ')}`)
    : E.right(null)
}

/** A misspelt `sandbox` in `start` would leave a labelled issue's agent unconfined, as it would in a request. */
const checkForgeKeys = ({ forge }: Config['allKeys']): E.Either<string, null> => {
  const slip = findSlip({ forge: [ForgeConfig, forge] })
  return slip ? E.left(slip.replace(/^the |[.]$/g, '')) : E.right(null)
}

const parse = (name: string, read: () => Promise<string>): Fallible<Config> =>
  pipe(
    TE.tryCatch(read, messageOf),
    TE.flatMapEither((text) => decodeJson(t.UnknownRecord, text.trim() || '{}', 'the file')),
    TE.tapEither(checkSandboxKeys),
    TE.tapEither(checkForgeKeys),
    TE.bindTo('allKeys'),
    TE.bind('known', ({ allKeys }) => TE.fromEither(decode(KnownKeys, allKeys))),
    TE.map(({ known, allKeys }) => ({ ...known, allKeys })),
    TE.mapLeft((cause) => ({ kind: 'unusable', detail: `${name} is not valid: ${cause}.` })),
  )

const parseFile = (path: string): Fallible<Config> => parse(path, () => readConfigText(path))

const CONFIG_FILE = '.baton/config.json'

const configPath = (repo: string): string => join(repo, CONFIG_FILE)

const untrusted = (repo: string): string =>
  `${configPath(repo)} names commands, so it counts only once you trust the repository.`

export type TrustPorts = { readonly agents: Pick<AgentDirectory, 'isTrusted'> }

/** A checkout's `.baton/config.json`. It names commands, so it is null until the repository is trusted. */
export const readConfig = ({ agents }: TrustPorts, repo: string): Fallible<Config | null> => {
  const path = configPath(repo)
  return TE.flatMap(agents.isTrusted(repo), (trusted) =>
    existsSync(path) && !trusted ? TE.right(null) : parseFile(path),
  )
}

/** As `readConfig`, for work that must not go ahead as if the file were not there. */
export const requireConfig = (ports: Ports<'agents'>, repo: string): Fallible<Config> =>
  orFail('unusable', untrusted(repo))(readConfig(ports, repo))

/** Work for a branch that is not checked out is judged by that branch's own file, if it has one. */
export const requireBranchConfig = (
  ports: Ports<'agents'>,
  repo: string,
  branch: string | null,
  signal: AbortSignal,
): Fallible<Config> =>
  TE.flatMap(
    branch ? readFromOtherBranch(repo, { branch, path: CONFIG_FILE }, signal) : skip,
    (text) =>
      text === null
        ? requireConfig(ports, repo)
        : TE.flatMap(ports.agents.isTrusted(repo), (trusted) =>
            trusted
              ? parse(`${CONFIG_FILE} on ${branch}`, () => Promise.resolve(text))
              : fail('unusable', untrusted(repo)),
          ),
  )

/** Until the repository is trusted, its settings cannot widen a sandbox. */
export const readSandboxSettings = (
  { agents }: Ports<'agents'>,
  repo: string,
): Fallible<SandboxSettings> =>
  TE.flatMap(agents.isTrusted(repo), (trusted) =>
    trusted
      ? TE.map(({ sandbox }: Config) => sandbox)(parseFile(configPath(repo)))
      : TE.right(NOTHING_MORE),
  )

const NoDemand = struct({ sandbox: nullable(struct({ always: nullable(t.literal(false)) })) })

/**
 * This counts without trust. A mistake in the file must not lift the demand, so a `sandbox` or an
 * `always` of the wrong type counts as one, as does an unknown key there, and so does `"always"` in text that is not JSON.
 */
export const demandsSandbox = async (repo: string): Promise<boolean> => {
  const text = await readConfigText(configPath(repo)).catch(() => '')
  const keys = decodeJson(t.UnknownRecord, text.trim(), 'the file')
  return E.isRight(keys)
    ? E.isLeft(decode(NoDemand, keys.right)) || E.isLeft(checkSandboxKeys(keys.right))
    : /"always"\s*:(?!\s*false)/.test(text)
}
