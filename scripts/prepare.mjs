// npm runs this before it packs, and when it installs from a git URL.
import { tryRun } from './lib/steps.mjs'

// The project's own scripts set this when they install, since they build afterwards.
if (!process.env.BATON_SKIP_PREPARE)
  process.exitCode = Number(!tryRun(process.execPath, ['scripts/build.mjs']))
