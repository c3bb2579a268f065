import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { AgentDefinition } from '@baton/shared'
import { slugOf } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { parseAgentFile, printAgentFile } from './agent-file.js'
import { readTextFile, writeAtomically } from './text-file.js'

/** A path in `folder` that no file has yet. The name cannot lead out of the folder. */
export const newAgentPath = (folder: string, name: string, copy = 1): string => {
  const path = join(folder, `${slugOf(name) || 'agent'}${copy > 1 ? `-${copy}` : ''}.md`)
  return existsSync(path) ? newAgentPath(folder, name, copy + 1) : path
}

/** Writes an agent's file, keeping the keys of the `original` file that Baton does not know. */
export const saveAgent = async (
  path: string,
  definition: AgentDefinition,
  original = path,
): Promise<void> => {
  const existing = existsSync(original) ? parseAgentFile(await readTextFile(original)) : null
  const otherKeys = existing && E.isRight(existing) ? existing.right.otherKeys : {}
  await writeAtomically(path, printAgentFile({ definition, otherKeys }))
}
