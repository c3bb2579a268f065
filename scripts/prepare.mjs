// npm runs this before it packs, and when it installs from a git URL.
import { attempt } from './lib/steps.mjs'

// The project's own scripts install without a build, since they build next.
if (!process.env.BATON_SKIP_PREPARE)
  process.exitCode = Number(!attempt(process.execPath, ['scripts/build.mjs']))
