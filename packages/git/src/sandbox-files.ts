// Writes files in a folder that an agent can change at any moment, without following a link that it has left.
import { randomUUID } from 'node:crypto'
import { closeSync, constants, lstatSync, mkdirSync, openSync, readdirSync } from 'node:fs'
import { renameSync, unlinkSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { SandboxFolder } from './sandbox-folder.js'

/** Each `name` is one name, with no slash. */
export interface AgentsFolder {
  readonly names: () => readonly string[]
  readonly remove: (name: string) => void
  readonly write: (name: string, content: string | Uint8Array, modifiedAt?: Date) => void
  /** Whatever else has that name makes way for the folder. */
  readonly enter: (name: string, use: (folder: AgentsFolder) => void) => void
}

const FOLDER_ONLY = constants.O_RDONLY | constants.O_DIRECTORY | constants.O_NOFOLLOW

/** No agent may be able to replace a folder above `path`. */
export const inAgentsFolder = (
  sandbox: SandboxFolder,
  path: string,
  use: (folder: AgentsFolder) => void,
): void => {
  const descriptor = openSync(path, FOLDER_ONLY)
  // This leads to the folder that was opened, even once the agent has put a link in its place.
  const at = (name: string): string => `/proc/self/fd/${descriptor}/${name}`
  const fileAt = (name: string): ReturnType<typeof lstatSync> =>
    lstatSync(at(name), { throwIfNoEntry: false })
  const outOfReach = (): string => join(sandbox.path, 'exchanged', randomUUID())

  const remove: AgentsFolder['remove'] = (name) => {
    const file = fileAt(name)
    // A recursive delete could follow a link that the agent swaps in, so the folder is only moved away.
    if (file?.isDirectory()) renameSync(at(name), outOfReach())
    else if (file) unlinkSync(at(name))
  }
  const write: AgentsFolder['write'] = (name, content, modifiedAt) => {
    const draft = outOfReach()
    writeFileSync(draft, content)
    if (modifiedAt) utimesSync(draft, modifiedAt, modifiedAt)
    if (fileAt(name)?.isDirectory()) remove(name)
    renameSync(draft, at(name))
  }
  const enter: AgentsFolder['enter'] = (name, useInner) => {
    if (!fileAt(name)?.isDirectory()) {
      remove(name)
      mkdirSync(at(name))
    }
    inAgentsFolder(sandbox, at(name), useInner)
  }

  try {
    use({ names: () => readdirSync(at('')), remove, write, enter })
  } finally {
    closeSync(descriptor)
  }
}
