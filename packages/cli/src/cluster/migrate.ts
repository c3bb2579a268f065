import { existsSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { readTextFile } from '@baton/agents'
import { copyStore } from '@baton/cluster'
import { repositoriesIn } from '@baton/git'
import { plural } from '@baton/shared/internal'
import { openPostgresStore } from '@baton/store/postgres'
import * as E from 'fp-ts/lib/Either.js'
import { claimDataFolder, dataDirAt } from '../core/data-folder.js'
import type { CommonFlags } from '../core/program.js'
import { fail, printResult, report } from '../core/terminal.js'

const agentFilesIn = async (folder: string): Promise<ReadonlyMap<string, string>> => {
  const files = new Map<string, string>()
  for (const name of await readdir(folder, { recursive: true }).catch(() => []))
    if (/\.(md|markdown)$/i.test(name))
      files.set(name.replaceAll('/', '-'), await readTextFile(join(folder, name)))
  return files
}

export const migrate = async (options: CommonFlags & { databaseUrl: string }): Promise<number> => {
  const dataDir = dataDirAt(options.dataDir)
  if (!existsSync(join(dataDir, 'baton.db')))
    return fail(`${dataDir} has no store to copy. Name the data folder with --data-dir.`)
  const claimed = await claimDataFolder(dataDir)
  if (E.isLeft(claimed)) {
    const { url, detail } = claimed.left
    return fail(url ? `Stop the server at ${url} first.` : detail)
  }
  const { path, store, close } = claimed.right
  try {
    const target = await openPostgresStore(options.databaseUrl, report)
    const agents = await agentFilesIn(join(dataDir, 'agents'))
    const repos = repositoriesIn(path)
    const copied = await copyStore(store, target, repos, agents).finally(target.close)
    const text = `Copied and verified ${plural(copied.tasks, 'task')}, ${plural(copied.facts, 'fact')} and ${plural(copied.events, 'event')}. The SQLite store is as it was.`
    return printResult(options, copied, text)
  } finally {
    await close()
  }
}
