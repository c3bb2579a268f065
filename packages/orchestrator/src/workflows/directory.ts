import { readdir } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import type { SkippedFile, WorkflowInfo } from '@baton/shared'
import { clip, type Outline } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { refuse } from '../core/command.js'
import type { Outcome } from '../runtime/outcome.js'
import { bundleWorkflow, type Bundle } from './bundle.js'
import { askRunner, type Runner } from './runner.js'

const OUTLINES_KEPT = 200

export interface LoadedWorkflow {
  readonly info: WorkflowInfo
  readonly bundle: Bundle
}

export interface WorkflowDirectory {
  readonly runner: Runner
  readonly list: (
    repo: string | null,
  ) => Promise<{ workflows: readonly LoadedWorkflow[]; skipped: readonly SkippedFile[] }>
  readonly find: (repo: string, name: string) => Promise<Outcome<LoadedWorkflow>>
}

export interface WorkflowPlaces {
  readonly runner: Runner
  readonly builtIn: string
  readonly dataDir: string
  readonly isTrusted: (repo: string) => Promise<boolean>
}

/** A name that begins with `_` is for code that workflows share. */
const filesIn = async (folder: string): Promise<readonly string[]> =>
  (await readdir(folder).catch((): string[] => []))
    .filter((name) => /^[^._].*\.(m?[jt]s|tsx)$/i.test(name) && !/\.(d|test)\.\w+$/i.test(name))
    .sort()
    .map((name) => join(folder, name))

export const workflowDirectory = ({
  runner,
  builtIn,
  dataDir,
  isTrusted,
}: WorkflowPlaces): WorkflowDirectory => {
  /** By the hash of the code, since finding out takes a process. */
  const outlines = new Map<string, Promise<E.Either<string, Outline>>>()

  /** These do not change while the server runs. */
  const builtIns = new Map<string, E.Either<string, Bundle>>()

  const inspect = async ({ code }: Bundle, cwd: string): Promise<E.Either<string, Outline>> => {
    const answer = await askRunner(runner, 'outline', { code, cwd, mode: 'outline' })
    return E.isLeft(answer) ? answer : E.right(answer.right.outline)
  }

  const load = async (
    path: string,
    source: string,
    trusted: boolean,
  ): Promise<E.Either<SkippedFile, LoadedWorkflow>> => {
    const skip = (reason: string): E.Either<SkippedFile, never> =>
      E.left({ path, reason: reason.replace(/\.$/, '') })
    if (!trusted) return skip('this repository is not trusted yet')
    const bundled = builtIns.get(path) ?? (await bundleWorkflow(path))
    if (source === 'built-in') builtIns.set(path, bundled)
    if (E.isLeft(bundled)) return skip(bundled.left)
    const bundle = bundled.right
    const known =
      outlines.get(bundle.hash) ??
      inspect(bundle, dirname(path)).catch((error: unknown) => E.left(String(error)))
    if (outlines.size >= OUTLINES_KEPT) outlines.clear()
    outlines.set(bundle.hash, known)
    const outline = await known
    return E.isLeft(outline)
      ? skip(outline.left)
      : E.right({
          bundle,
          info: { ...outline.right, source, path: source === 'built-in' ? null : path },
        })
  }

  /** Later folders win. */
  const list: WorkflowDirectory['list'] = async (repo) => {
    const folders = [
      { folder: builtIn, source: 'built-in', trusted: true },
      { folder: join(dataDir, 'workflows'), source: 'baton', trusted: true },
      ...(repo === null
        ? []
        : [
            {
              folder: join(repo, '.baton', 'workflows'),
              source: 'repo-baton',
              trusted: await isTrusted(repo),
            },
          ]),
    ]
    const byFolder = folders.map(async ({ folder, source, trusted }) =>
      Promise.all((await filesIn(folder)).map((path) => load(path, source, trusted))),
    )
    const workflows = new Map<string, LoadedWorkflow>()
    const skipped: SkippedFile[] = []
    for (const found of (await Promise.all(byFolder)).flat()) {
      if (E.isLeft(found)) {
        skipped.push(found.left)
        continue
      }
      const { name, source, path } = found.right.info
      const namesake = workflows.get(name.toLowerCase())?.info
      if (namesake?.source === source)
        skipped.push({
          path: path ?? name,
          reason: `${namesake.path} already has the name "${name}"`,
        })
      else workflows.set(name.toLowerCase(), found.right)
    }
    return { workflows: [...workflows.values()], skipped }
  }

  const find: WorkflowDirectory['find'] = async (repo, name) => {
    const { workflows, skipped } = await list(repo)
    const isNamed = (text: string): boolean => text.toLowerCase() === name.trim().toLowerCase()
    const isInFile = (path: string | null): boolean =>
      isNamed(basename(path ?? '').replace(/\.\w+$/, ''))
    const found =
      workflows.find(({ info }) => isNamed(info.name)) ??
      workflows.findLast(({ info }) => isInFile(info.path))
    if (found) return E.right(found)
    const own = skipped.filter(({ path }) => isInFile(path))
    const faults = (own.length > 0 ? own : skipped)
      .map(({ path, reason }) => ` ${path} did not load: ${reason}.`)
      .join('')
    const names = workflows.map(({ info }) => info.name).join(', ')
    return refuse(
      'unusable',
      `There is no workflow named "${clip(name, 100)}".${clip(faults, 4000)} The workflows are: ${names}.`,
    )
  }

  return { runner, list, find }
}
