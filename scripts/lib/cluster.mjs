// Finds PostgreSQL, Temporal and the optional packages, or installs them.
import { existsSync, readdirSync, realpathSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { aptInstall, findOrFetch, install, onPath, root, exitWithError } from './steps.mjs'

const folder = join(root, 'scripts/cluster')
const DEBIAN = '/usr/lib/postgresql'

/** Debian keeps the server's programs off the PATH. */
const lookForPostgres = () =>
  onPath(['initdb']) ??
  (existsSync(DEBIAN) ? readdirSync(DEBIAN) : [])
    .sort((a, b) => b - a)
    .map((version) => join(DEBIAN, version, 'bin/initdb'))
    .find((path) => existsSync(path))

const findPostgres = () => {
  if (!lookForPostgres()) aptInstall('postgresql')
  return dirname(
    realpathSync(
      lookForPostgres() ?? exitWithError('Install PostgreSQL, and put its initdb on the PATH.'),
    ),
  )
}

/** Returns the environment variables that tell the tests where it and its client are. */
export const installPostgres = () => {
  install(folder, 'the optional packages')
  const modules = join(folder, 'node_modules')
  return { POSTGRES_BIN: findPostgres(), CLUSTER_MODULES: modules, NODE_PATH: modules }
}

/** As `installPostgres`, with Temporal. */
export const installCluster = () => {
  if (!onPath(['openssl'])) aptInstall('openssl')
  const temporal = findOrFetch('temporal', 'temporalio-cli', join(folder, 'temporal'))
  return { ...installPostgres(), TEMPORAL_PATH: temporal }
}
