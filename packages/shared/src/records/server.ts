// What a server knows apart from its tasks: its settings, its workers and its machine's folders.
import * as t from 'io-ts'
import { clearable, fields, list, nullable, struct, withDefault } from '../codec/combinators.js'
import { Count, Positive, PositiveCount, Text, Timestamp } from '../codec/scalars.js'
import { ProgramInfo } from './agent.js'
import { ModelChoice } from './program.js'
import { Uncommitted } from './task.js'
import { Budget, noBudget } from './usage.js'

export const ServerInfo = struct({
  version: t.string,
  demo: t.boolean,
  /** The repository of tasks that name none. Null when they get a scratch repository. */
  repo: nullable(t.string),
  recentRepos: list(t.string),
  maxAgents: PositiveCount,
  programs: list(ProgramInfo),
  /** Whether turns run on workers. */
  hasWorkers: withDefault(t.boolean, false),
  /** Whether `gh` is installed. */
  opensPullRequests: withDefault(t.boolean, false),
  /** Why no task can have a sandbox, and the remedy. Null if one can. */
  sandboxProblem: nullable(t.string),
})
export type ServerInfo = t.TypeOf<typeof ServerInfo>

export const defaultSettings = { defaultProvider: null, budget: noBudget, silenceSeconds: 600 }

const alwaysSet = {
  /** For agents that name none. Null takes the first program found. */
  defaultProvider: nullable(Text),
  /** What a new task starts with. */
  budget: withDefault(Budget, defaultSettings.budget),
  /** How long a program may say nothing before it is flagged. */
  silenceSeconds: withDefault(Positive, defaultSettings.silenceSeconds),
}

export const Settings = fields(alwaysSet, {
  /** A shell command that is told when a task needs the user or ends. Left out it stays, and null removes it. */
  notify: clearable(Text),
})
export type Settings = t.TypeOf<typeof Settings>

export const workerFields = {
  name: t.string,
  providers: list(t.string),
  running: Count,
  capacity: Count,
  draining: t.boolean,
  /** Why it cannot run a turn in a sandbox. Null if it can. */
  sandboxProblem: nullable(t.string),
}

export const WorkerInfo = struct({ ...workerFields, lastSeen: Timestamp, online: t.boolean })
export type WorkerInfo = t.TypeOf<typeof WorkerInfo>

export const RepoInfo = struct({
  path: t.string,
  /** Where the folder that was asked about lies inside it. Null for the top. */
  folder: nullable(t.string),
  branch: nullable(t.string),
  hasCommits: t.boolean,
  /** Local branches, latest commit first, without Baton's own. */
  branches: withDefault(list(t.string), []),
  uncommitted: Uncommitted,
  trusted: t.boolean,
  /** Whether it has files that count only once it is trusted. */
  hasSettings: t.boolean,
  /** Those files and folders. */
  settingsFiles: withDefault(list(t.string), []),
  /** The program, model and effort that were last picked for one of its tasks. */
  lastChoice: nullable(ModelChoice),
  /** Its `check` command. Where it has none, `suggestedCheck` is one that its files point to. */
  check: nullable(t.string),
  suggestedCheck: nullable(t.string),
  /** Whether its remote or its settings may lead to a forge. */
  mayHaveForge: withDefault(t.boolean, false),
})
export type RepoInfo = t.TypeOf<typeof RepoInfo>

export const Folder = struct({
  path: t.string,
  parent: nullable(t.string),
  folders: list(struct({ name: t.string, path: t.string, isRepo: t.boolean })),
})
export type Folder = t.TypeOf<typeof Folder>
