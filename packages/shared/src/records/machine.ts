import * as t from 'io-ts'
import { list, nullable, struct, withDefault } from '../codec/combinators.js'
import { PositiveCount } from '../codec/scalars.js'
import { ProgramInfo } from './agent.js'
import { Uncommitted } from './task.js'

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
})
export type ServerInfo = t.TypeOf<typeof ServerInfo>

export const RepoInfo = struct({
  path: t.string,
  branch: nullable(t.string),
  hasCommits: t.boolean,
  /** Local branches, latest commit first, without Baton's own. */
  branches: withDefault(list(t.string), []),
  uncommitted: Uncommitted,
  trusted: t.boolean,
  /** Whether it has files that count only once it is trusted. */
  hasSettings: t.boolean,
})
export type RepoInfo = t.TypeOf<typeof RepoInfo>

export const Folder = struct({
  path: t.string,
  parent: nullable(t.string),
  folders: list(struct({ name: t.string, path: t.string, isRepo: t.boolean })),
})
export type Folder = t.TypeOf<typeof Folder>
