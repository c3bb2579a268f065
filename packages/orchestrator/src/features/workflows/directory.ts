import { readdir } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { refuse, type Outline, type Refusal } from '@baton/domain'
import type { SkippedFile } from '@baton/shared'
import { clip } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise } from '../../engine/failure.js'
import type { LoadedWorkflow, Ports, WorkflowDirectory, WorkflowList } from '../../ports/ports.js'
import { bundleWorkflow, type Bundle } from './bundle.js'
import { askRunner, type Runner } from './runner.js'

const OUTLINES_KEPT = 200

interface DirectoryOptions extends Ports<'agents'> {
  readonly runner: Runner
  readonly builtInFolder: string
  readonly dataDir: string
}

/** A name that begins with `_` is for code that workflows share. */
const filesIn = async (folder: string): Promise<readonly string[]> =>
  (await readdir(folder).catch((): string[] => []))
    .filter((name) => /^[^._].*\.(m?[jt]s|tsx)$/i.test(name) && !/\.(d|test)\.\w+$/i.test(name))
    .sort()
    .map((name) => join(folder, name))

export const workflowDirectory = ({
  runner,
  builtInFolder,
  dataDir,
  agents,
}: DirectoryOptions): WorkflowDirectory => {
  /** Cached by the hash of the code, since getting an outline takes a process. */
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

  /** A workflow in a later folder replaces one of the same name in an earlier folder. */
  const loadAll = async (repo: string | null, repoIsTrusted: boolean): Promise<WorkflowList> => {
    const folders = [
      { folder: builtInFolder, source: 'built-in', trusted: true },
      { folder: join(dataDir, 'workflows'), source: 'baton', trusted: true },
    ]
    if (repo !== null)
      folders.push({
        folder: join(repo, '.baton', 'workflows'),
        source: 'repo-baton',
        trusted: repoIsTrusted,
      })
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
      const sameName = workflows.get(name.toLowerCase())?.info
      if (sameName?.source === source)
        skipped.push({
          path: path ?? name,
          reason: `${sameName.path} already has the name "${name}"`,
        })
      else workflows.set(name.toLowerCase(), found.right)
    }
    return { workflows: [...workflows.values()], skipped }
  }

  const list: WorkflowDirectory['list'] = (repo) =>
    TE.flatMap(repo === null ? TE.right(false) : agents.isTrusted(repo), (trusted) =>
      fromPromise(() => loadAll(repo, trusted)),
    )

  const pick = (
    { workflows, skipped }: WorkflowList,
    name: string,
  ): E.Either<Refusal, LoadedWorkflow> => {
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

  return { list, find: (repo, name) => TE.flatMapEither(list(repo), (all) => pick(all, name)) }
}
