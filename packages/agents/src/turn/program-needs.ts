// What an agent program must have in a sandbox, besides what the task gives every program.
import { mkdirSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'
import {
  hostOfUrl,
  keptVariables,
  type Environment,
  type Mount,
  type Sandbox,
} from '@baton/process'

export interface TaskSandbox extends Sandbox {
  /** Outside the sandbox, for what programs keep from one of the task's turns to the next. */
  readonly stateFolder: string
}

export interface ProgramNeeds extends Pick<
  Sandbox,
  'mounts' | 'variables' | 'hosts' | 'servedPorts'
> {
  /** The user's own settings, as files and as text. What they name as a model's address or key is needed too. */
  readonly settingsFiles: readonly string[]
  readonly settingsText?: string
}

export const homeOf = (env: Environment): string => env.HOME || homedir()

export const readable = (folder: string, ...names: readonly string[]): readonly Mount[] =>
  names.map((name) => ({ type: 'read', path: join(folder, name) }))

export const writable = (folder: string, ...names: readonly string[]): readonly Mount[] =>
  names.map((name) => ({ type: 'write', path: join(folder, name) }))

/** A folder that a program writes to, which is made if it has not been. */
export const writableFolder = (path: string, from?: string): Mount => {
  mkdirSync(from ?? path, { recursive: true, mode: 0o700 })
  return { type: 'write', path, from }
}

const ADDRESS_VARIABLE = /(BASE_URL|API_BASE|ENDPOINT)$/
const ADDRESS_SETTING = /^(?!\s*(?:#|\/\/)).*base_?url/i
const ADDRESS = /base_?url["']?\s*[:=]\s*["']?(https?:[^"'\s]+)/gi
/** As Codex, opencode and the others name a variable: `env_key = "KEY"`, `{env:KEY}` and `$KEY`. */
const NAMED_VARIABLE = /(?:env_key\s*=\s*["']|\{env:|\$\{?)([A-Za-z_]\w*)/g

const captures = (text: string, pattern: RegExp): readonly string[] =>
  [...text.matchAll(pattern)].flatMap(([, captured]) => captured ?? [])

/** The task's sandbox for one program. Only the user's settings are read, which no agent can write. */
export const withProgramNeeds = async (
  sandbox: Sandbox,
  needs: ProgramNeeds,
  env: Environment,
): Promise<Sandbox> => {
  const texts = await Promise.all(
    needs.settingsFiles.map((path) => readFile(path, 'utf8').catch(() => '')),
  )
  const settings = [...texts, needs.settingsText].join('\n')
  const variables = [...needs.variables, ...captures(settings, NAMED_VARIABLE)]
  const addresses = [
    ...captures(
      settings
        .split('\n')
        .filter((line) => ADDRESS_SETTING.test(line))
        .join('\n'),
      ADDRESS,
    ),
    ...Object.entries(keptVariables(env, variables)).flatMap(
      ([name, value]) => (ADDRESS_VARIABLE.test(name) && value) || [],
    ),
  ]
  return {
    ...sandbox,
    mounts: [...sandbox.mounts, ...needs.mounts],
    variables: [...sandbox.variables, ...variables],
    hosts: [...sandbox.hosts, ...needs.hosts, ...addresses.flatMap((url) => hostOfUrl(url) ?? [])],
    servedPorts: needs.servedPorts,
  }
}
