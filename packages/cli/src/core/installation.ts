// Where the built program finds its own files. Every built module lies directly in dist/.
import { readFileSync } from 'node:fs'
import { fileURLToPath } from 'node:url'
import { jsonOrNull, match, struct } from '@baton/shared/internal'
import * as t from 'io-ts'

export const inDist = (path: string): string => fileURLToPath(new URL(path, import.meta.url))

const manifest = jsonOrNull(readFileSync(inDist('../package.json'), 'utf8'))

export const version: string = match(struct({ version: t.string }), manifest)?.version ?? 'unknown'

/** The version and the paths that a server is started with. */
export const installed = {
  version,
  webFolder: inDist('web'),
  runnerProgram: inDist('workflow-runner.js'),
  shellProgram: inDist('shell-host.js'),
  builtInWorkflows: inDist('workflows'),
}
