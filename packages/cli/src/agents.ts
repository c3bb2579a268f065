import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { loadCatalog, type Catalog } from '@baton/agents'
import { expandPath, findRepository } from '@baton/git'
import { neverAborted } from '@baton/orchestrator'
import { clip, firstLine } from '@baton/shared/internal'
import { openSqliteStore } from '@baton/store'
import * as E from 'fp-ts/lib/Either.js'
import { dataDirAt } from './core/data-folder.js'
import { exitCodes, fail, print, printJson, printTable } from './core/terminal.js'

export interface InspectOptions {
  readonly repo?: string
  readonly dataDir?: string
  readonly json?: boolean
}

const DESCRIPTION_CHARS = 70

const readDefaultProvider = async (dataDir: string): Promise<E.Either<string, string | null>> => {
  const path = join(dataDir, 'baton.db')
  if (!existsSync(path)) return E.right(null)
  const store = openSqliteStore(path)
  if (E.isLeft(store)) return store
  return E.right((await store.right.readSettings().finally(store.right.close)).defaultProvider)
}

const printCatalog = ({ agents, skipped }: Catalog): void => {
  printTable([
    ['NAME', 'PROVIDER', 'SOURCE', 'DESCRIPTION'],
    ...agents.map(({ name, provider, available, source, description }) => [
      name,
      available ? provider : `${provider} (not found)`,
      source,
      clip(firstLine(description), DESCRIPTION_CHARS),
    ]),
  ])
  if (skipped.length > 0) print('')
  printTable(skipped.map(({ path, reason }) => [`Skipped ${path}: ${reason}.`]))
}

export const listAgents = async (options: InspectOptions): Promise<number> => {
  const folder = expandPath(options.repo ?? '.')
  const found = await findRepository(folder, neverAborted)()
  if (E.isLeft(found) && !existsSync(`${folder}/`)) return fail(found.left.detail)
  const dataDir = dataDirAt(options.dataDir)
  const defaultProvider = await readDefaultProvider(dataDir)
  if (E.isLeft(defaultProvider)) return fail(defaultProvider.left)
  const catalog = await loadCatalog({
    home: homedir(),
    dataDir,
    // Trusted, as `baton serve` would trust this folder. That is safe, since listing runs nothing.
    repo: { path: E.isRight(found) ? found.right : folder, trusted: true },
    env: process.env,
    defaultProvider: defaultProvider.right,
  })
  if (options.json) printJson(catalog)
  else printCatalog(catalog)
  return exitCodes.done
}
