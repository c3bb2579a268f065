// Installs Gitea and the GitHub emulator.
import { join } from 'node:path'
import { findOrFetch, install, root } from './steps.mjs'

const folder = join(root, 'scripts/forge')

/** Returns the environment variables that tell the tests where each of them is. */
export const installForges = () => {
  install(folder, 'the GitHub emulator')
  return {
    GITEA_PATH: findOrFetch('gitea', 'gitea', join(folder, 'gitea')),
    FORGE_MODULES: join(folder, 'node_modules'),
  }
}
