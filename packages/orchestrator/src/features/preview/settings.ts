import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, orFail, type Fallible } from '../../engine/failure.js'
import { isLoopback } from '../../http/access.js'
import type { Ports } from '../../ports/ports.js'
import { readConfig, type CommandLine, type Config } from '../repositories/config.js'
import { whyNotLocal } from '../worktrees/visit.js'

const NOT_TRUSTED = 'The repository is not trusted, so its .baton/config.json is skipped.'
const NO_COMMAND =
  'The repository has no dev command. Add one that listens on $PORT to .baton/config.json, such as "dev": "npx vite --port $PORT".'

export type PreviewSettings = Config['preview'] & { readonly dev: CommandLine }

/** Why this server can give no task a preview, or null. */
export const whyNoPreviews = (ports: Ports<'server' | 'store' | 'workers'>): string | null =>
  whyNotLocal(ports, 'A preview') ??
  (isLoopback(ports.server.host)
    ? null
    : `A preview is served only on loopback, so it does not work with --host ${ports.server.host}.`)

/** It is `unusable` where the repository gives no command that may be run. */
export const readPreviewSettings = (
  ports: Ports<'agents'>,
  repo: string,
): Fallible<PreviewSettings> =>
  pipe(
    readConfig(ports, repo),
    orFail('unusable', NOT_TRUSTED),
    TE.flatMap(({ dev, preview }) =>
      dev ? TE.right({ ...preview, dev }) : fail('unusable', NO_COMMAND),
    ),
  )
