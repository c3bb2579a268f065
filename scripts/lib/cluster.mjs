// Finds PostgreSQL, Temporal and the optional packages, or installs them.
import { existsSync, readdirSync, realpathSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { aptInstall, tryRun, install, onPath, root, exitWithError } from './steps.mjs'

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

const findTemporal = () => {
  const own = join(folder, 'temporal/bin/temporal')
  const look = () => onPath(['temporal']) ?? (existsSync(own) ? own : undefined)
  if (!look())
    tryRun('micromamba', [
      'create',
      '-y',
      '-q',
      '-p',
      join(folder, 'temporal'),
      '-c',
      'conda-forge',
      'temporalio-cli',
    ])
  return (
    look() ??
    exitWithError(
      "Put Temporal's command, temporal, on the PATH, or install micromamba to have it fetched.",
    )
  )
}

/** Returns the environment variables that tell the tests where each of them is. */
export const installCluster = () => {
  install(folder, 'the optional packages')
  if (!onPath(['openssl'])) aptInstall('openssl')
  return {
    POSTGRES_BIN: findPostgres(),
    TEMPORAL_PATH: findTemporal(),
    CLUSTER_MODULES: join(folder, 'node_modules'),
  }
}
