import { readdir } from 'node:fs/promises'
import { dirname, join, parse } from 'node:path'
import type { Outline } from '@baton/domain'
import type { SkippedFile } from '@baton/shared'
import { clip } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, fromPromise, type Fallible } from '../../engine/failure.js'
import type {
  Bundle,
  LoadedWorkflow,
  Ports,
  WorkflowDirectory,
  WorkflowList,
} from '../../ports/ports.js'
import { bundleWorkflow } from './bundle.js'
import { askRunner, type Runner } from './runner.js'

const OUTLINES_KEPT = 200

type Loaded = E.Either<SkippedFile, LoadedWorkflow>

interface DirectoryOptions extends Ports<'agents'> {
  readonly runner: Runner
  readonly builtInWorkflows: string
  readonly dataDir: string
}

/** A name that begins with `_` is for code that workflows share. */
const filesIn = async (folder: string): Promise<readonly string[]> =>
  (await readdir(folder).catch((): string[] => []))
    .filter((name) => /^[^._].*\.(m?[jt]s|tsx)$/i.test(name) && !/\.(d|test)\.\w+$/i.test(name))
    .sort()
    .map((name) => join(folder, name))

/** A workflow replaces one of the same name from an earlier folder. One folder may not use a name twice. */
const toList = (found: readonly Loaded[]): WorkflowList => {
  const workflows = new Map<string, LoadedWorkflow>()
  const skipped = found.flatMap((loaded) => {
    if (E.isLeft(loaded)) return loaded.left
    const { name, source, path } = loaded.right.info
    const twin = workflows.get(name.toLowerCase())?.info
    if (twin?.source === source)
      return { path: path ?? name, reason: `${twin.path} already has the name "${name}"` }
    workflows.set(name.toLowerCase(), loaded.right)
    return []
  })
  return { workflows: [...workflows.values()], skipped }
}

const pick = ({ workflows, skipped }: WorkflowList, name: string): Fallible<LoadedWorkflow> => {
  const isNamed = (text: string): boolean => text.toLowerCase() === name.trim().toLowerCase()
  const isInFile = (path: string | null): boolean => isNamed(parse(path ?? '').name)
  const found =
    workflows.find(({ info }) => isNamed(info.name)) ??
    workflows.findLast(({ info }) => isInFile(info.path))
  if (found) return TE.right(found)
  const own = skipped.filter(({ path }) => isInFile(path))
  const faults = (own.length > 0 ? own : skipped).map(
    (it) => ` ${it.path} did not load: ${it.reason}.`,
  )
  const names = workflows.map(({ info }) => info.name).join(', ')
  const cause = `There is no workflow named "${clip(name, 100)}".${clip(faults.join(''), 4000)}`
  return fail('unusable', `${cause} The workflows are: ${names}.`)
}

export const workflowDirectory = (options: DirectoryOptions): WorkflowDirectory => {
  const { runner, builtInWorkflows, dataDir, agents } = options
  /** Cached by the hash of the code, since getting an outline takes a process. */
  const outlines = new Map<string, Promise<E.Either<string, { outline: Outline }>>>()
  /** These do not change while the server runs. */
  const builtIns = new Map<string, E.Either<string, Bundle>>()

  const load = async (path: string, source: string, trusted: boolean): Promise<Loaded> => {
    const skip = (reason: string): Loaded => E.left({ path, reason: reason.replace(/\.$/, '') })
    if (!trusted) return skip('this repository is not trusted yet')
    const bundled = builtIns.get(path) ?? (await bundleWorkflow(path))
    if (source === 'built-in') builtIns.set(path, bundled)
    if (E.isLeft(bundled)) return skip(bundled.left)
    const bundle = bundled.right
    const job = { code: bundle.code, cwd: dirname(path), mode: 'outline' }
    const asked =
      outlines.get(bundle.hash) ??
      askRunner(runner, 'outline', job).catch((error: unknown) => E.left(String(error)))
    if (outlines.size >= OUTLINES_KEPT) outlines.clear()
    outlines.set(bundle.hash, asked)
    const answer = await asked
    if (E.isLeft(answer)) return skip(answer.left)
    const info = { ...answer.right.outline, source, path: source === 'built-in' ? null : path }
    return E.right({ bundle, info })
  }

  const loadFolder = async (folder: string, source: string, trusted = true): Promise<Loaded[]> =>
    Promise.all((await filesIn(folder)).map((path) => load(path, source, trusted)))

  const list: WorkflowDirectory['list'] = (repo) =>
    TE.flatMap(repo === null ? TE.right(false) : agents.isTrusted(repo), (trusted) =>
      fromPromise(async () => {
        const byFolder = await Promise.all([
          loadFolder(builtInWorkflows, 'built-in'),
          loadFolder(join(dataDir, 'workflows'), 'baton'),
          repo === null ? [] : loadFolder(join(repo, '.baton', 'workflows'), 'repo-baton', trusted),
        ])
        return toList(byFolder.flat())
      }),
    )

  return { list, find: (repo, name) => TE.flatMap(list(repo), (all) => pick(all, name)) }
}
