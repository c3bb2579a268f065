// An agent that is saved through the API goes to the data folder, or to the store if servers share it.
import { readdir, rm } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { newAgentPath, readTextFile, saveAgent, writeAtomically } from '@baton/agents'
import { keyedQueue } from '@baton/process'
import type { AgentDefinition } from '@baton/shared'
import { jsonOrNull } from '@baton/shared/internal'
import type { Store } from '@baton/store'

type Path = string | null
type Shared = ReadonlyMap<string, string>

export interface AgentFiles {
  /** Brings this server's copy of the shared agents up to date, and gives its folder if it has one. */
  readonly updateSharedFolder: () => Promise<string | undefined>
  /** The shared agents as the store has them now. */
  readonly readShared: () => Promise<Shared>
  /**
   * `template` is the file from which it takes the keys that Baton does not know. With `seen`, it
   * saves nothing and gives false if another server has saved that agent since.
   */
  readonly save: (
    oldPath: Path,
    agent: AgentDefinition,
    template: Path,
    seen: Shared | null,
  ) => Promise<boolean>
  readonly remove: (path: string) => Promise<void>
}

const folderQueue = keyedQueue()

export const agentFiles = ({ keyValues, cluster }: Store, dataDir: string): AgentFiles => {
  const [own, shared] = [join(dataDir, 'agents'), join(dataDir, 'shared-agents')]
  let lastCopied = ''

  const copyFromStore = async (): Promise<string> => {
    const items = await keyValues.list('agent')
    if (JSON.stringify(items) === lastCopied) return shared
    for (const name of await readdir(shared).catch((): string[] => []))
      if (!items.some(({ key }) => key === name)) await rm(join(shared, name), { force: true })
    for (const { key, value } of items)
      await writeAtomically(join(shared, basename(key)), String(jsonOrNull(value)))
    lastCopied = JSON.stringify(items)
    return shared
  }

  const share = async (path: string, seen: Shared | null): Promise<boolean> => {
    const [key, value] = [basename(path), JSON.stringify(await readTextFile(path))]
    if (!seen) return keyValues.put('agent', key, value).then(() => true)
    if (await keyValues.replace('agent', key, seen.get(key) ?? null, value)) return true
    lastCopied = ''
    return copyFromStore().then(() => false)
  }

  return {
    readShared: async () =>
      new Map((await keyValues.list('agent')).map(({ key, value }) => [key, value])),
    updateSharedFolder: async () => (cluster ? folderQueue(dataDir, copyFromStore) : undefined),
    save: (oldPath, agent, template, seen) =>
      folderQueue(dataDir, async () => {
        const staysInPlace = oldPath !== null && !(cluster && oldPath.startsWith(`${own}/`))
        const path = staysInPlace ? oldPath : newAgentPath(cluster ? shared : own, agent.name)
        await saveAgent(path, agent, template ?? oldPath ?? path)
        return dirname(path) === shared ? share(path, seen) : true
      }),
    remove: (path) =>
      dirname(path) === shared ? keyValues.remove('agent', basename(path)) : rm(path),
  }
}
