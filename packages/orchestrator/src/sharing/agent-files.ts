// Where an agent that is saved through the API goes: the data folder, or the store that servers share.
import { readdir, rm } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { newAgentPath, readTextFile, saveAgent, writeAtomically } from '@baton/agents'
import type { AgentDefinition } from '@baton/shared'
import { jsonOrNull } from '@baton/shared/internal'
import type { Store } from '@baton/store'
import { keyedQueue } from '../runtime/keyed-queue.js'

export interface AgentFiles {
  /** This server's copy of the shared agents, brought up to date. Undefined for a store of its own. */
  readonly sharedFolder: () => Promise<string | undefined>
  /** `original` is the file whose unknown keys it takes, if that is not its own. */
  readonly save: (
    path: string | null,
    definition: AgentDefinition,
    original: string | null,
  ) => Promise<void>
  readonly remove: (path: string) => Promise<void>
}

export const agentFiles = ({ keyValues, cluster: sharing }: Store, dataDir: string): AgentFiles => {
  const [own, shared] = [join(dataDir, 'agents'), join(dataDir, 'shared-agents')]
  const inOrder = keyedQueue()
  let copied = ''

  const copyDown = async (): Promise<string> => {
    const items = await keyValues.list('agent')
    if (JSON.stringify(items) === copied) return shared
    for (const name of await readdir(shared).catch((): string[] => []))
      if (!items.some(({ key }) => key === name)) await rm(join(shared, name), { force: true })
    for (const { key, value } of items)
      await writeAtomically(join(shared, basename(key)), String(jsonOrNull(value)))
    copied = JSON.stringify(items)
    return shared
  }

  return {
    sharedFolder: async () => (sharing ? inOrder('files', copyDown) : undefined),
    save: (old, definition, original) =>
      inOrder('files', async () => {
        const stays = old !== null && !(sharing && old.startsWith(`${own}/`))
        const path = stays ? old : newAgentPath(sharing ? shared : own, definition.name)
        await saveAgent(path, definition, original ?? old ?? path)
        if (dirname(path) === shared)
          await keyValues.put('agent', basename(path), JSON.stringify(await readTextFile(path)))
      }),
    remove: (path) =>
      dirname(path) === shared ? keyValues.remove('agent', basename(path)) : rm(path),
  }
}
