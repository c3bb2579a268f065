import { existsSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { findSettingsFiles } from '@baton/agents'
import { expandPath, folderWithin, inspectCheckout, listBranches } from '@baton/git'
import type { Folder, RepoInfo } from '@baton/shared'
import { commandText, limits } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, fromPromise, recoverFrom, skip, type Fallible } from '../../engine/failure.js'
import { defineRoutes } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import { findCheckout } from './find.js'
import { mayHaveForge } from './forges.js'
import { readLastChoice } from './last-choice.js'
import { readConfig } from './config.js'
import { suggestCheck } from './suggest-check.js'

/** The visible folders in a folder, for the repository picker. */
const readFolder = async (path: string): Promise<Folder> => {
  const names = (await readdir(path)).filter(
    // With the slash, only a folder or a link to one exists.
    (name) => !name.startsWith('.') && existsSync(`${join(path, name)}/`),
  )
  const folders = names
    .sort((a, b) => a.localeCompare(b))
    .slice(0, limits.pageItems)
    .map((name) => ({ name, path: join(path, name), isRepo: existsSync(join(path, name, '.git')) }))
  return { path, parent: dirname(path) === path ? null : dirname(path), folders }
}

export const repositoryRoutes = defineRoutes(
  (ports: Ports<'store' | 'agents' | 'repos' | 'server'>) => {
    const { store, agents, repos, server } = ports

    /** A mistake in the settings is told where they are used. */
    const configuredCheck = (path: string): Fallible<string | null> =>
      pipe(
        readConfig(ports, path),
        recoverFrom('unusable', skip),
        TE.map((config) => (config?.check ? commandText(config.check) : null)),
      )

    const describe = (path: string, typed: string, signal: AbortSignal): Fallible<RepoInfo> =>
      pipe(
        TE.Do,
        TE.apSW('checkout', inspectCheckout(path, signal)),
        TE.apSW('branches', listBranches(path, signal)),
        TE.apSW(
          'folder',
          fromPromise(() => folderWithin(path, typed)),
        ),
        TE.apSW('trusted', agents.isTrusted(path)),
        TE.apSW('lastChoice', readLastChoice(store, repos.addressOf(path))),
        TE.apSW('check', configuredCheck(path)),
        TE.apSW('mayHaveForge', mayHaveForge(ports, path, signal)),
        TE.bindW('suggestedCheck', ({ check }) =>
          fromPromise(async () => (check ? null : suggestCheck(path))),
        ),
        TE.let('held', () => findSettingsFiles(path)),
        TE.map(
          ({
            checkout: { branch, head, uncommitted },
            branches,
            folder,
            trusted,
            lastChoice,
            held,
            check,
            suggestedCheck,
            mayHaveForge,
          }) => ({
            path: repos.addressOf(path),
            folder,
            branch,
            hasCommits: head !== null,
            branches: branches.slice(0, limits.pageItems),
            uncommitted,
            trusted,
            hasSettings: held.length > 0,
            settingsFiles: held,
            check,
            suggestedCheck,
            lastChoice,
            mayHaveForge,
          }),
        ),
      )

    return {
      inspectRepo: ({ query, signal }) =>
        TE.flatMap(findCheckout(ports, query.path, signal), (path) =>
          describe(path, query.path, signal),
        ),

      trustRepo: ({ body, signal }) =>
        pipe(
          findCheckout(ports, body.path, signal),
          TE.tap((path) =>
            path === server.repo && !body.trusted
              ? fail('conflict', `${path} is trusted because Baton was started for it.`)
              : fromPromise(() => store.setTrusted(repos.addressOf(path), body.trusted)),
          ),
          TE.flatMap((path) => describe(path, body.path, signal)),
        ),

      listFolders: ({ query: { path = '~' } }) =>
        pipe(
          fromPromise(() => readFolder(expandPath(path))),
          TE.orElseW(({ detail }) => fail('unusable', `Cannot list the folder ${path}: ${detail}`)),
        ),
    }
  },
)
