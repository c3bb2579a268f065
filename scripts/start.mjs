// Installs and builds what is missing or stale, then runs the baton command in this process.
import { buildIfStale, installPackages } from './lib/steps.mjs'

installPackages()
buildIfStale()
// npm runs scripts in the project's folder, but the user's relative paths are from their own.
process.chdir(process.env.INIT_CWD ?? '.')
await import('../dist/baton.js')
